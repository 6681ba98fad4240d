#pragma once

#include <cstdint>
#include <span>

#include "kernels/cpu/lookahead.h"

// The arithmetic of a depthwise convolution, along one row.
namespace tic::kernels::cpu {

// One cell of the window: the pixel that it meets at the first column, and where its weights are.
struct Tap {
  const float* pixel;
  int64_t weights;
};

// `columns` pixels of y or dy, side by side, and as many of x, `stride` pixels apart.
struct DepthwiseRow {
  int64_t columns;
  int64_t channels;
  int64_t stride;
  std::span<const Tap> taps;
  const float* weights;
};

// The taps are in x.
void convolve_row(const DepthwiseRow& row, float* y, Lookahead& ahead);

// The taps are in dy. `dx` may be the same memory as `x`. Adds to dweights.
void convolve_row_backward(const DepthwiseRow& row, const float* x, float* dx, float* dweights,
                           Lookahead& ahead);

}  // namespace tic::kernels::cpu
