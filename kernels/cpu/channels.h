#pragma once

#include <cstdint>

#include "kernels/cpu/elements.h"
#include "kernels/formulas/activation.h"

// Arithmetic with one constant for each channel, on tensors whose channels come last.
namespace tic::kernels::cpu {

// A tensor as [count, channels].
struct Pixels {
  int64_t count;
  int64_t channels;
};

// activation(z * scale + shift).
struct ChannelAffine {
  const float* scale = nullptr;
  const float* shift = nullptr;
  formulas::Activation activation = formulas::kLinear;
};

// An affine together with its input, which is what its gradients need.
struct AppliedAffine {
  const void* z;  // Of the element type of the kernel's other images.
  ChannelAffine affine;
};

struct ChannelPair {
  float* first;
  float* second;
};

}  // namespace tic::kernels::cpu
