#pragma once

#include <cstdint>
#include <string>

#include "backends/cuda/descriptor.h"
#include "kernels/cuda/spot_check.h"
#include "runtime/precision.h"

// A convolution in the terms of cuDNN's graph API.
namespace tic::cuda {

using kernels::cuda::Direction;

struct Convolution {
  Direction direction;
  formulas::Sweep sweep;
  int64_t depth;                              // Of y.
  Precision precision = Precision::kFloat32;  // In bfloat16, all three tensors are.
  bool accumulates = false;                   // The result is added to what its tensor holds.
};

// A unique key.
std::string name_of(const Convolution& convolution);

size_t image_bytes(const Convolution& convolution);  // Of x and y together.

// On the device. Each may be a gradient. The weights are [depth, rows, columns, channels]: cuDNN
// accepts strides for TensorFlow's order too, but then plans as if it were this one.
struct ConvolutionData {
  const void* x;
  const void* weights;
  const void* y;
  void* workspace;
};

// The handle is null for an offline GPU.
Descriptor operation_graph(cudnnHandle_t cudnn, const Convolution& convolution);
Descriptor variant_pack(const ConvolutionData& data);

}  // namespace tic::cuda
