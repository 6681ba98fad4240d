tic_library(tasks USES tic::models tic::distributed)
