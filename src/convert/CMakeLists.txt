add_library(tic_convert INTERFACE)
add_library(tic::convert ALIAS tic_convert)
