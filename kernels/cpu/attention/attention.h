#pragma once

#include <cstddef>

#include "kernels/cpu/convolution/product.h"
#include "kernels/cpu/elements.h"
#include "kernels/formulas/attention.h"

namespace tic::kernels::cpu {

// A worker takes one head of one image at a time, and its queries in blocks, so the tokens' square
// is never in memory.
struct SelfAttention {
  formulas::AttentionShape shape;
  Element element;
  Factors factors;

  size_t scratch_bytes() const;  // For either direction.

  void forward(const void* qkv, void* y, std::byte* scratch) const;
  void backward(const void* dy, const void* qkv, void* dqkv, std::byte* scratch) const;
};

}  // namespace tic::kernels::cpu
