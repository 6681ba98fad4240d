tic_test(report USES tic::tools tic::test_program)
