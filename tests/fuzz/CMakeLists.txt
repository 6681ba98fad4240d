tic_library(fuzz_targets EXCEPT "_test|^libfuzzer"
  USES tic::test_files
  HIDES tic::run tic::data tic::models JPEG::JPEG ZLIB::ZLIB)
# The targets have parts of the same names.
set_target_properties(tic_fuzz_targets PROPERTIES UNITY_BUILD OFF)

get_target_property(target_sources tic_fuzz_targets SOURCES)
tic_test(fuzz EXCEPT ^libfuzzer ${target_sources} USES tic::fuzz_targets)

# scripts/checks/fuzz.sh builds the program. Other builds only compile it, so that it cannot rot.
if(TIC_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer libfuzzer.cc)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT libfuzzer.cc)
endif()
target_link_libraries(fuzzer PRIVATE tic::fuzz_targets)
