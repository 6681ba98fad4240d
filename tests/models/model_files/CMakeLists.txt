tic_test(model_files
  SOURCES mistakes_test.cc model_file_test.cc random_networks_test.cc
  USES tic::models tic::graph tic::runtime tic::backends)

tic_test(own_networks SOURCES own_networks_test.cc USES tic::test_program tic::data)
