tic_library(cuda_cards SOURCES gpu_specs.cc
            HIDES tic::base external::cuda_headers nlohmann_json::nlohmann_json)

# Compiled once, against the libraries' headers alone. The tests link it to their double.
tic_library(cuda_backend EXCEPT "^(gpu_specs|entry_point)"
            USES tic::runtime tic::cuda_cards external::cuda_headers)
set_target_properties(tic_cuda_cards tic_cuda_backend PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(tic_cuda_entry_point OBJECT entry_point.cc)
target_link_libraries(tic_cuda_entry_point PUBLIC tic::cuda_backend)
set_target_properties(tic_cuda_entry_point PROPERTIES POSITION_INDEPENDENT_CODE ON)

# tic_cuda_plugin(NAME LIBRARIES...) makes libNAME.so, which exports its entry point alone.
function(tic_cuda_plugin name)
  add_library(${name} MODULE)
  target_link_libraries(${name} PRIVATE tic_cuda_entry_point ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
endfunction()

if(TARGET tic::cuda_kernels)
  tic_cuda_plugin(train_image_classifier_cuda tic::cuda_backend tic::cuda_kernels CUDA::cudart_static
                  CUDA::cublas ${TIC_CUDNN_LIBRARY} ${TIC_NCCL_LIBRARY})
  # cuDNN aborts if it cannot load this part of itself. Linked, its absence is an error from dlopen.
  string(REPLACE libcudnn.so libcudnn_graph.so cudnn_graph ${TIC_CUDNN_LIBRARY})
  if(EXISTS ${cudnn_graph})
    target_link_libraries(train_image_classifier_cuda PRIVATE -Wl,--no-as-needed ${cudnn_graph})
  endif()
  set_target_properties(train_image_classifier_cuda PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
