tic_test(base
  SOURCES activity_test.cc files_test.cc machine_test.cc messages_test.cc output_files_test.cc
          processor_time_test.cc random_test.cc stall_clock_test.cc text_test.cc
  USES tic::base)
