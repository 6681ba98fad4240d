tic_test(recipes USES tic::command_line tic::test_mishaps)
