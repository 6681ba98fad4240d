#pragma once

#include "kernels/cuda/depthwise.h"

// The launchers of depthwise.h, specialized for 3 x 3 and 5 x 5 windows at strides 1 and 2.
namespace tic::kernels::cuda {

bool has_tiled_depthwise(const formulas::Sweep& sweep, formulas::Activation of_x);
size_t tiled_depthwise_scratch_bytes(const formulas::Sweep& sweep);
PairSums tiled_depthwise(const formulas::Sweep& sweep, const ConvForward& io, std::byte* scratch,
                         Stream stream);

// What decides which kernel gives the gradients.
struct DepthwiseGradOptions {
  formulas::Activation of_x;
  formulas::Activation of_y;
  bool adds;
};

// One launch gives both gradients, and a second finishes the weights'. If there is an
// `x_came_from`, it must be x itself.
bool has_tiled_depthwise_grad(const formulas::Sweep& sweep, const DepthwiseGradOptions& options);
size_t tiled_depthwise_grad_scratch_bytes(const formulas::Sweep& sweep);
PairSums tiled_depthwise_grad(const formulas::Sweep& sweep, ConvBackward io, std::byte* scratch,
                              Stream stream);

}  // namespace tic::kernels::cuda
