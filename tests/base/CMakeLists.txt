tic_test(base USES tic::base)
