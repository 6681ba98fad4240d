tic_library(graph USES tic::base)
