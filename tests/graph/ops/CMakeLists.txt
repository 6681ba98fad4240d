tic_test(ops SOURCES gradient_test.cc USES tic::graph tic::backends)
