add_library(tic_report INTERFACE)
add_library(tic::report ALIAS tic_report)
