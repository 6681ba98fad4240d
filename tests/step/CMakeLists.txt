tic_test(training
  USES tic::command_line tic::backends)
