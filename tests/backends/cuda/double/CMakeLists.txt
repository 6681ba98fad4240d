find_package(Boost CONFIG REQUIRED COMPONENTS context)

tic_library(cuda_double
  SOURCES cublas.cc cudnn.cc cudnn_execute.cc devices.cc fiber.cc graphs.cc grid.cc loops.cc machine.cc
          memory.cc nccl.cc numbers.cc rank_files.cc real_cudnn.cc settings.cc streams.cc
  USES external::cuda_headers tic::cuda_cards
  HIDES tic::base Boost::context ${CMAKE_DL_LIBS})
set_source_files_properties(real_cudnn.cc PROPERTIES
                            COMPILE_DEFINITIONS TIC_CUDNN_LIBRARY="${TIC_CUDNN_LIBRARY}")
# In a batch g++ takes it for a header, whose classes must not hold private types.
set_source_files_properties(nccl.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The extents of their operands are checked before they run.
set_source_files_properties(loops.cc numbers.cc PROPERTIES
                            COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-sanitize=all")

# The shipped kernels, compiled for the host.
tic_library(host_kernels SOURCES ${TIC_CUDA_KERNEL_SOURCES} USES tic::cuda_double)
set_source_files_properties(${TIC_CUDA_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX)
# Each file apart, as nvcc has them.
set_target_properties(tic_host_kernels PROPERTIES UNITY_BUILD OFF)
# As on a GPU, they read memory as whatever is widest.
target_compile_options(tic_host_kernels PRIVATE -fno-strict-aliasing
                       "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/kernel_language.h")

set_target_properties(tic_cuda_double tic_host_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
tic_cuda_plugin(double_plugin tic::cuda_backend tic::host_kernels)
