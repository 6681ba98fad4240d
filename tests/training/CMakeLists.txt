tic_test(training USES tic::training tic::test_program ZLIB::ZLIB)
