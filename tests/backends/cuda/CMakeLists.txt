add_subdirectory(double)
add_subdirectory(planted)

if(NOT CMAKE_CUDA_COMPILER_LOADED)
  set(left_out ptx_test)
endif()
tic_test(cuda EXCEPT ^double/ ^planted/ ${left_out}
  USES tic::cuda_backend tic::host_kernels tic::tools tic::test_program)
tic_use_cuda_double(cuda_test)
if(TIC_SANITIZE)
  # Its own kernels overrun their buffers, to show that this is caught.
  set_property(SOURCE kernel_rules_test.cc PROPERTY COMPILE_OPTIONS -fsanitize=${TIC_SANITIZE})
endif()
add_dependencies(cuda_test lacks_a_library)
target_compile_definitions(cuda_test PRIVATE
  TIC_PLUGIN_THAT_LACKS_A_LIBRARY="$<TARGET_FILE:lacks_a_library>"
  TIC_OTHER_LIBRARY="$<TARGET_FILE:absent>")

if(NOT CMAKE_CUDA_COMPILER_LOADED)
  return()
endif()

add_library(kernels_ptx OBJECT ${TIC_CUDA_KERNEL_SOURCES})
target_link_libraries(kernels_ptx PRIVATE tic::formulas)
set_target_properties(kernels_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual
                      COMPILE_OPTIONS --extended-lambda EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(cuda_test kernels_ptx)
set_property(SOURCE ptx_test.cc PROPERTY COMPILE_DEFINITIONS
             TIC_PTX_FILES="$<JOIN:$<TARGET_OBJECTS:kernels_ptx>,$<COMMA>>")

# A test that compiles the sources that follow, with a spill as an error. Nothing else builds them.
function(tic_spill_test name target architectures)
  tic_nvcc_library(${target} ON ${ARGN})
  set_target_properties(tic_${target} PROPERTIES CUDA_ARCHITECTURES "${architectures}"
                                                 EXCLUDE_FROM_ALL ON)
  add_test(NAME cuda.Nvcc.${name}
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target tic_${target})
  set_tests_properties(cuda.Nvcc.${name} PROPERTIES LABELS cuda RESOURCE_LOCK build)
endfunction()

tic_spill_test(SlowNoReleaseArchitectureSpills release_kernels "${TIC_RELEASE_ARCHITECTURES}"
               ${TIC_CUDA_KERNEL_SOURCES})

tic_spill_test(ASpillIsAnError spilling_kernel 75-real planted/spill.cu)
set_tests_properties(cuda.Nvcc.ASpillIsAnError PROPERTIES
                     PASS_REGULAR_EXPRESSION "error.*Registers are spilled")
