tic_test(benchmark
  SOURCES profile_test.cc published_test.cc verdict_test.cc
  USES tic::tools tic::backends)
