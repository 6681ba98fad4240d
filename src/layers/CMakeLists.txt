tic_library(layers SOURCES initializer.cc layers.cc network.cc scope.cc USES tic::ops)
