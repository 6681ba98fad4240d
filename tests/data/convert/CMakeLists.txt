set(sources conversions.cc own_datasets_test.cc parts_test.cc)
if(TIC_WITH_DOWNLOADS)
  list(APPEND sources imagenet_test.cc small_sets_test.cc)
endif()

tic_test(convert
  SOURCES ${sources}
  USES tic::data tic::test_mishaps tic::web_server ZLIB::ZLIB)
