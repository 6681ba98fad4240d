tic_test(models USES tic::tools tic::test_program ZLIB::ZLIB)
