# Apart from the rest, since the fuzzer needs no more than this.
tic_library(test_files SOURCES test_files.cc USES tic::base)
target_compile_definitions(tic_test_files PRIVATE TIC_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/fixtures")

tic_library(test_support
  SOURCES main.cc tensors.cc
  USES tic::backends GTest::gmock GTest::gtest external::rapidcheck nlohmann_json::nlohmann_json
       tic::test_files)

tic_library(web_server SOURCES web_server.cc USES tic::base)

# It is loaded into the program ahead of the C library, and of any sanitizer's.
add_library(faulty_disk MODULE faulty_disk.cc)
target_compile_options(faulty_disk PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(faulty_disk PRIVATE -fno-sanitize=all)
target_link_libraries(faulty_disk PRIVATE ${CMAKE_DL_LIBS})

# Runs the real program.
tic_library(test_program SOURCES mishaps.cc program.cc running_program.cc
                         USES tic::test_support tic::io HIDES PNG::PNG)
add_dependencies(tic_test_program train_image_classifier faulty_disk)
set_property(SOURCE program.cc PROPERTY COMPILE_DEFINITIONS
             TIC_PROGRAM="$<TARGET_FILE:train_image_classifier>" TIC_SOURCE="${PROJECT_SOURCE_DIR}")
set_property(SOURCE mishaps.cc PROPERTY COMPILE_DEFINITIONS
             TIC_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")

# Our side of scripts/compare_input.sh.
add_executable(input_benchmark input_benchmark.cc)
target_link_libraries(input_benchmark PRIVATE tic::training tic::backends)
