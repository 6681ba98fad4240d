tic_test(tasks USES tic::tasks tic::backends)
