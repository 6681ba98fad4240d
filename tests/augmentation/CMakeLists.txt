tic_test(augmentation USES tic::input tic::models tic::test_program)
