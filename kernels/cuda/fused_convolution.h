#pragma once

#include "kernels/cuda/channels.h"
#include "kernels/formulas/sweep.h"

// The operands of a convolution with the batch norms on either side of it: see ops/fused.h. What is
// null is left out.
namespace tic::kernels::cuda {

struct ConvForward {
  AppliedAffine x;
  const float* weights;
  ImageOut y;
  bool sums_moments = false;  // Of y.
};

struct ConvBackward {
  GradientIn dy;
  AppliedAffine x;
  const float* weights;
  ImageOut dx;
  float* dweights;
  ImageIn addend{};                                  // To dx,
  formulas::Activation x_clamp = formulas::kLinear;  // which then goes back through this.
  AppliedAffine x_came_from{};  // The sums that are returned are its coefficients' gradients.
};

}  // namespace tic::kernels::cuda
