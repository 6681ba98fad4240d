add_executable(input_benchmark input_benchmark.cc)
target_link_libraries(input_benchmark PRIVATE tic::training tic::backends)
