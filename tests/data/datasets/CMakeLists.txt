tic_test(datasets
  SOURCES class_folders_test.cc idx_dataset_test.cc listing_cache_test.cc open_dataset_test.cc
          hold_out_test.cc list_dataset_test.cc record_dataset_test.cc shards_test.cc
  USES tic::data ZLIB::ZLIB)
