#pragma once

#include <optional>

#include "kernels/cuda/fused_convolution.h"

// A dense convolution in bfloat16 whose weights are few enough to stay in shared memory, with the
// batch norms on either side of it. Such a layer is bound by memory, and this reads each image once
// in each direction. The window is 1 x 1, or else the layer is a network's first: its few channels
// under the window are then gathered into a patch, which is convolved like a pixel.
namespace tic::kernels::cuda {

struct PointwiseLayer {
  formulas::Sweep sweep;
  int64_t depth;

  int64_t pixels() const { return sweep.batch * sweep.rows.output * sweep.columns.output; }
  int64_t channels() const { return sweep.rows.window * sweep.columns.window * sweep.channels; }
  bool gathers() const {
    return channels() != sweep.channels || sweep.rows.stride > 1 || sweep.channels % 8 != 0;
  }
};

// The operands of the backward pass that not every layer has.
struct PointwiseGradOptions {
  bool has_dx;
  bool has_x_affine;
  bool has_addend;
  bool has_x_clamp;
  bool has_other_z;  // x_came_from is not x.
};

// Each block walks through tiles of pixels.
struct PointwiseTiling {
  int warps;
  int tile_pixels;
  int blocks;
};

// Whether the kernels have it, on either side.
inline bool is_pointwise_activation(formulas::Activation activation) {
  return !is_smooth(activation) || activation == formulas::kSilu;
}

// These two give nothing for a layer that the kernels cannot take.
std::optional<PointwiseTiling> tile_pointwise(const PointwiseLayer& layer, GpuSize gpu);
std::optional<PointwiseTiling> tile_pointwise_grad(const PointwiseLayer& layer,
                                                   PointwiseGradOptions options, GpuSize gpu);

size_t pointwise_scratch_bytes(const PointwiseLayer& layer, PointwiseTiling tiling);
PairSums pointwise(const PointwiseLayer& layer, PointwiseTiling tiling, const ConvForward& io,
                   std::byte* scratch, Stream stream);

// dy has an affine, and dweights is not null. There are two launches.
size_t pointwise_grad_scratch_bytes(const PointwiseLayer& layer, PointwiseTiling tiling);
PairSums pointwise_grad(const PointwiseLayer& layer, PointwiseTiling tiling,
                        PointwiseGradOptions options, const ConvBackward& io, std::byte* scratch,
                        Stream stream);

}  // namespace tic::kernels::cuda
