tic_library(tasks USES tic::models tic::distributed HIDES tic::cpu_kernels)
