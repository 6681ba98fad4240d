tic_library(training USES tic::inference)
