tic_test(input
  SOURCES bad_examples_test.cc bottleneck_test.cc cache_test.cc decode_test.cc example_order_test.cc
          jpeg_scan_test.cc pictures.cc pipeline_test.cc preprocessing_test.cc public_files_test.cc
          resize_test.cc unusual_pictures_test.cc
  USES tic::data external::highway JPEG::JPEG ZLIB::ZLIB GIF::GIF)
