tic_test(passes SOURCES passes_test.cc place_test.cc USES tic::graph tic::runtime tic::backends tic::models)
