# Apart from the rest, since the fuzzer needs no more than this.
tic_library(test_files SOURCES test_files.cc USES tic::base)
target_compile_definitions(tic_test_files PRIVATE TIC_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/fixtures")

tic_library(test_support
  SOURCES main.cc tensors.cc
  USES tic::backends GTest::gmock GTest::gtest external::rapidcheck nlohmann_json::nlohmann_json
       tic::test_files)
