tic_test(pretrained SOURCES pretrained_test.cc USES tic::models ZLIB::ZLIB)
