tic_test(step USES tic::command_line)
