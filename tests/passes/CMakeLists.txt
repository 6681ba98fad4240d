tic_test(passes SOURCES passes_test.cc place_test.cc USES tic::passes tic::runtime tic::cpu tic::reference tic::models)
