set(sources attention.cu basic.cu depthwise.cu depthwise_grad.cu hard_examples.cu image.cu
            layer_norm.cu loss.cu normalization.cu packing.cu pointwise.cu pointwise_grad.cu
            pooling.cu quantization.cu response_norm.cu spot_check.cu ssd_loss.cu statistics.cu
            tiled_depthwise.cu tiled_depthwise_grad.cu update.cu)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(TIC_CUDA_KERNEL_SOURCES ${sources} PARENT_SCOPE)
if(NOT CMAKE_CUDA_COMPILER_LOADED)
  return()
endif()

# tic_nvcc_library(NAME STRICT SOURCES...) makes tic::NAME. If STRICT, a spilled register is an error,
# and so is any other use of local memory.
function(tic_nvcc_library name strict)
  tic_library(${name} SOURCES ${ARGN})
  # These replace the options for g++.
  set_target_properties(tic_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON COMPILE_OPTIONS
    "--extended-lambda;-Wno-deprecated-gpu-targets;-Xptxas=--warn-on-spills,--warn-on-local-memory-usage")
  # clang-tidy cannot read nvcc's commands. It sees the kernels as the tests compile them.
  set_target_properties(tic_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  if(strict)
    target_compile_options(tic_${name} PRIVATE --Werror=all-warnings)
  endif()
endfunction()

tic_nvcc_library(cuda_kernels ${TIC_WARNINGS_AS_ERRORS} ${sources})
