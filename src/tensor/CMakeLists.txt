tic_library(tensor SOURCES image_size.cc tensor.cc type.cc USES tic::base)
