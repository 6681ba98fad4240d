tic_test(backends EXCEPT ^cuda/ USES tic::backends tic::cpu_kernels tic::models external::highway)

# oneDNN chooses its instructions once for a process.
foreach(isa AVX2 SSE41)
  add_test(NAME backends.OneDnnWith${isa} COMMAND backends_test --gtest_filter=OneDnn.*)
  set_tests_properties(backends.OneDnnWith${isa} PROPERTIES LABELS backends
                       ENVIRONMENT DNNL_MAX_CPU_ISA=${isa})
endforeach()

if(TIC_HAS_CUDA)
  add_subdirectory(cuda)
endif()
