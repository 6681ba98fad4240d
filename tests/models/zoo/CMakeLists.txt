tic_test(models
  SOURCES catalogue_test.cc layer_statistics_test.cc slim_numbers_test.cc
  USES tic::tools tic::backends)
