tic_test(model_files
  SOURCES mistakes_test.cc model_file_test.cc random_networks_test.cc
  USES tic::model_files tic::passes tic::runtime tic::selftest tic::cpu tic::reference)

tic_test(own_networks SOURCES own_networks_test.cc USES tic::test_program tic::datasets)
