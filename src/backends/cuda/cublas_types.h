#pragma once

#include <utility>

#include "backends/cuda/context.h"

// Our sizes and types, as cuBLAS takes them.
namespace tic::cuda {

inline int narrow(int64_t side) {
  if (!std::in_range<int>(side)) throw LibraryError("the matrix is too large for cuBLAS");
  return static_cast<int>(side);
}

inline cudaDataType cublas_type_of(DType dtype) {
  return dtype == DType::kBfloat16 ? CUDA_R_16BF : CUDA_R_32F;
}

inline cublasComputeType_t cublas_arithmetic_for(DType factors, const Context& gpu) {
  return gpu.precision_for(factors) == Precision::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                        : CUBLAS_COMPUTE_32F;
}

}  // namespace tic::cuda
