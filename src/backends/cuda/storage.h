#pragma once

#include "base/tensor.h"
#include "kernels/cuda/channels.h"

namespace tic::cuda {

inline kernels::cuda::Storage storage_of(DType dtype) {
  using enum kernels::cuda::Storage;
  return dtype == DType::kBfloat16 ? kBfloat16 : kFloat32;
}

}  // namespace tic::cuda
