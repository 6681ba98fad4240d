tic_test(backends
  SOURCES cpu_convolution_test.cc cpu_fused_test.cc cpu_test.cc
  USES tic::backends tic::cpu_kernels tic::models tic::graph external::highway)

# oneDNN chooses its instructions once for a process.
foreach(isa AVX2 SSE41)
  add_test(NAME backends.OneDnnWith${isa} COMMAND backends_test --gtest_filter=OneDnn.*)
  set_tests_properties(backends.OneDnnWith${isa} PROPERTIES ENVIRONMENT DNNL_MAX_CPU_ISA=${isa})
endforeach()
