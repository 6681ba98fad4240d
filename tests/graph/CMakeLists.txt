tic_test(graph USES tic::models tic::backends)
