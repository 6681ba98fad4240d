tic_test(formats
  SOURCES checkpoint_state_test.cc checkpoint_test.cc events_test.cc idx_test.cc labels_test.cc
          properties_test.cc records_test.cc safetensors_test.cc
          compressed_records_test.cc picture_headers_test.cc
          csv_reader_test.cc yaml_test.cc
  USES tic::io ZLIB::ZLIB)
