add_subdirectory(double)
add_subdirectory(planted)

tic_test(cuda
  SOURCES benchmark_test.cc choosing_test.cc device_test.cc doctor_test.cc engines_test.cc
          faults_test.cc gpu_check_test.cc kernel_rules_test.cc kernels_test.cc library_rules_test.cc
          nccl_rules_test.cc placement_test.cc plan_choice_test.cc planning_test.cc
          reliability_test.cc runtime_rules_test.cc steps_test.cc training_test.cc
  USES tic::cuda_backend tic::host_kernels tic::tools tic::distributed tic::backends tic::test_mishaps)
if(TIC_SANITIZE)
  # Its own kernels overrun their buffers, to show that this is caught.
  set_property(SOURCE kernel_rules_test.cc PROPERTY COMPILE_OPTIONS -fsanitize=${TIC_SANITIZE})
endif()
add_dependencies(cuda_test double_plugin lacks_a_library)
target_compile_definitions(cuda_test PRIVATE
  TIC_DOUBLE_PLUGIN="$<TARGET_FILE:double_plugin>"
  TIC_PLUGIN_THAT_LACKS_A_LIBRARY="$<TARGET_FILE:lacks_a_library>"
  TIC_OTHER_LIBRARY="$<TARGET_FILE:absent>")

if(NOT CMAKE_CUDA_COMPILER_LOADED)
  return()
endif()

function(tic_strict_kernels name architectures)
  tic_nvcc_library(${name} ON ${ARGN})
  set_target_properties(tic_${name} PROPERTIES CUDA_ARCHITECTURES "${architectures}"
                                               EXCLUDE_FROM_ALL ON)
endfunction()

function(tic_build_test name target)
  add_test(NAME cuda.Nvcc.${name}
           COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${target})
  set_tests_properties(cuda.Nvcc.${name} PROPERTIES LABELS cuda RESOURCE_LOCK build)
endfunction()

if(TIC_WARNINGS_AS_ERRORS AND CMAKE_CUDA_ARCHITECTURES STREQUAL TIC_RELEASE_ARCHITECTURES)
  # The plug-in's own kernels are built in just that way.
  tic_build_test(NoReleaseArchitectureSpills tic_cuda_kernels)
else()
  tic_strict_kernels(release_kernels "${TIC_RELEASE_ARCHITECTURES}" ${TIC_CUDA_KERNEL_SOURCES})
  tic_build_test(NoReleaseArchitectureSpills tic_release_kernels)
endif()

add_library(kernels_ptx OBJECT ${TIC_CUDA_KERNEL_SOURCES})
target_link_libraries(kernels_ptx PRIVATE tic::formulas)
set_target_properties(kernels_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual
                      COMPILE_OPTIONS --extended-lambda EXPORT_COMPILE_COMMANDS OFF)
tic_test(ptx SOURCES ptx_test.cc USES tic::base)
add_dependencies(ptx_test kernels_ptx)
target_compile_definitions(ptx_test PRIVATE
                           TIC_PTX_FILES="$<JOIN:$<TARGET_OBJECTS:kernels_ptx>,$<COMMA>>")

tic_strict_kernels(spilling_kernel 75-real planted/spill.cu)
tic_build_test(ASpillIsAnError tic_spilling_kernel)
set_tests_properties(cuda.Nvcc.ASpillIsAnError PROPERTIES
                     PASS_REGULAR_EXPRESSION "error.*Registers are spilled")
