tic_test(report USES tic::report tic::test_program)
