if(NOT TIC_WITH_DOWNLOADS)
  set(left_out "^convert/(archives|imagenet|small_sets)_test")
endif()
tic_test(data EXCEPT ${left_out}
  USES tic::models tic::test_program tic::web_server external::highway GIF::GIF JPEG::JPEG ZLIB::ZLIB)
