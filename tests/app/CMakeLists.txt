# Runs the real program, for the tests here and those of the GPU back end.
tic_library(test_program SOURCES program.cc running_program.cc
                         USES tic::test_support HIDES tic::io PNG::PNG)
add_dependencies(tic_test_program train_image_classifier)
set_property(SOURCE program.cc PROPERTY COMPILE_DEFINITIONS
             TIC_PROGRAM="$<TARGET_FILE:train_image_classifier>" TIC_SOURCE="${PROJECT_SOURCE_DIR}")

# It is loaded into the program ahead of the C library, and of any sanitizer's.
add_library(faulty_disk MODULE faulty_disk.cc)
target_compile_options(faulty_disk PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(faulty_disk PRIVATE -fno-sanitize=all)
target_link_libraries(faulty_disk PRIVATE ${CMAKE_DL_LIBS})

tic_library(test_mishaps SOURCES mishaps.cc USES tic::test_program tic::io)
add_dependencies(tic_test_mishaps faulty_disk)
target_compile_definitions(tic_test_mishaps PRIVATE TIC_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")

tic_test(reliability
  SOURCES divergence_test.cc killing_test.cc saving_test.cc signals_test.cc stall_test.cc
          storage_test.cc streams_test.cc threads_test.cc users_files_test.cc
  USES tic::test_mishaps)

tic_test(app
  SOURCES accuracy_test.cc arguments_test.cc bad_input_test.cc benchmark_test.cc checkpoints_test.cc
          eval_test.cc fine_tuning_test.cc inspect_test.cc logits.cc placement_test.cc
          predict_test.cc
          tensorboard_test.cc train_test.cc
          bad_examples_test.cc
  USES tic::command_line tic::test_program PNG::PNG ZLIB::ZLIB)
