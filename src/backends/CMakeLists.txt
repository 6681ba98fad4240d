tic_library(backends EXCEPT ^cuda/
  USES tic::distributed
  HIDES tic::cpu_kernels external::dnnl ${CMAKE_DL_LIBS})

if(TIC_HAS_CUDA)
  add_subdirectory(cuda)
endif()
