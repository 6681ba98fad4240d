tic_test(run USES tic::command_line tic::test_program PNG::PNG ZLIB::ZLIB)
