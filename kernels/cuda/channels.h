#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/activation.h"

// Batch norm's numbers for each channel, as the kernels around it take them.
namespace tic::kernels::cuda {

// activation(z * scale + shift). With null pointers, there is none.
struct ChannelAffine {
  const float* scale = nullptr;
  const float* shift = nullptr;
  formulas::Activation activation = formulas::kLinear;
};

// An affine together with its input, which is what its gradients need.
struct AppliedAffine {
  ImageIn z;
  ChannelAffine affine;
};

// The gradient at the z of `through`, given `dy` at its result. In a batch norm, moments_term(z) is
// added, which is what comes back through the moments. If `through` is null, it is `dy` itself.
struct GradientIn {
  ImageIn dy;
  AppliedAffine through{};
  ChannelAffine moments_term{};
};

// A mean and a variance, or a scale and a shift, or their gradients.
template <typename Number>
struct PerChannel {
  Number* first = nullptr;
  Number* second = nullptr;
};
using PairIn = PerChannel<const float>;
using PairOut = PerChannel<float>;

// Two sums over each channel's pixels, as far as the kernel that reads the pixels takes them. A
// launch from statistics.h finishes them.
struct PairSums {
  Pixels blocks;
  const float* partials;  // [block, sum, channel]

  // Only for moments. The sums are of the distances from the first pixel of `origin`, or from zero
  // if that is null, and of their squares.
  int64_t pixels = 0;
  ImageIn origin{};
};

}  // namespace tic::kernels::cuda
