tic_library(step USES tic::tasks)
