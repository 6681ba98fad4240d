tic_test(augmentation USES tic::data tic::models tic::test_program)
