tic_test(app USES tic::command_line tic::test_program)
