tic_library(selftest
  SOURCES burn_in.cc case_list.cc interpreter.cc link_check.cc op_cases.cc op_check.cc
          route_check.cc
  USES tic::device
  HIDES tic::reference tic::runtime tic::passes)
