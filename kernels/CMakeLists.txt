add_library(tic_formulas INTERFACE)
add_library(tic::formulas ALIAS tic_formulas)
target_include_directories(tic_formulas INTERFACE ${PROJECT_SOURCE_DIR})

tic_library(cpu_kernels
  SOURCES cpu/channel_sums.cc cpu/copy.cc cpu/elementwise.cc cpu/gate.cc
          cpu/hard_examples.cc cpu/layer_norm.cc cpu/normalization.cc
          cpu/parallel.cc cpu/pixel_io.cc
          cpu/pixels.cc cpu/pooling.cc cpu/quantization.cc cpu/response_norm.cc cpu/softmax.cc
          cpu/softplus.cc cpu/team.cc cpu/update.cc
          cpu/attention/attention.cc cpu/attention/packed_matrix.cc
          cpu/convolution/arithmetic.cc cpu/convolution/dense.cc cpu/convolution/depthwise.cc
          cpu/convolution/depthwise_rows.cc cpu/convolution/direct_method.cc cpu/convolution/job.cc
          cpu/convolution/onednn_multiplier.cc cpu/convolution/onednn_products.cc
          cpu/convolution/own_multipliers.cc cpu/convolution/pairs.cc cpu/convolution/pass.cc
          cpu/convolution/plan.cc cpu/convolution/product.cc cpu/convolution/row_ring.cc
          cpu/convolution/winograd_method.cc cpu/convolution/winograd_transform.cc
  USES tic::formulas
  HIDES external::dnnl external::highway OpenMP::OpenMP_CXX)
# Highway includes each file again for each SIMD target.
set_target_properties(tic_cpu_kernels PROPERTIES UNITY_BUILD OFF)
# The kernels keep vectors in arrays, which SVE's have no size for; such machines run NEON.
target_compile_definitions(tic_cpu_kernels
  PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(NOT TIC_SANITIZE)
  # Without traps, the compiler may turn the formulas' conditions into vector selects.
  target_compile_options(tic_cpu_kernels PRIVATE -O3 -fno-trapping-math)
endif()
