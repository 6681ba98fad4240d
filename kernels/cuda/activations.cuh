#pragma once

#include <cfloat>

#include "kernels/cuda/arithmetic.cuh"
#include "kernels/formulas/activation.h"

// Kinds of formulas::Activation, for kernels that are compiled for one of them.
namespace tic::kernels::cuda {

class Clamp {
 public:
  __device__ explicit Clamp(formulas::Activation clamp) : low_(clamp.low), high_(clamp.high) {}

  __device__ float operator()(float x) const { return clamp_between(low_, high_, x); }

  // Itself, or else one that gives zeros.
  __device__ Clamp only_if(bool is_on) const {
    return is_on ? *this : Clamp({.low = 0, .high = 0});
  }

  // Calls use(the gradient at x, given that at the result), unless it is zero.
  template <typename Use>
  __device__ void go_back(float x, float gradient, Use use) const {
    if (x > low_ && x < high_) use(gradient);
  }

 private:
  float low_;
  float high_;
};

// A Clamp for a kernel that goes both ways. Its bounds are the next floats inwards, so it leaves x
// unchanged exactly where the slope is one, and one comparison finds that instead of two.
class InnerClamp {
 public:
  __device__ explicit InnerClamp(formulas::Activation clamp)
      : clamp_({.low = just_above(clamp.low), .high = -just_above(-clamp.high)}) {}

  __device__ float operator()(float x) const { return clamp_(x); }

  template <typename Use>
  __device__ void go_back(float x, float gradient, Use use) const {
    if (clamp_(x) == x) use(gradient);
  }

 private:
  // Never a denormal, which a host may take for zero.
  __device__ static float just_above(float bound) {
    return bound == 0 ? FLT_MIN : nextafterf(bound, INFINITY);
  }

  Clamp clamp_;
};

// formulas::kHardSwish, with its numbers in the instructions instead of in registers.
class HardSwish {
 public:
  __device__ explicit HardSwish(formulas::Activation /*hard_swish*/) {}

  __device__ float operator()(float x) const { return x * ramp(x); }

  __device__ HardSwish only_if(bool is_on) const {
    HardSwish swish = *this;
    if (!is_on) swish.ramp_slope_ = swish.ramp_at_zero_ = 0;
    return swish;
  }

  template <typename Use>
  __device__ void go_back(float x, float gradient, Use use) const {
    use(gradient * (fabsf(x) < kBound ? fmaf(x, ramp_slope_, ramp(x)) : ramp(x)));
  }

 private:
  static constexpr float kBound = formulas::kHardSwish.high;
  static constexpr float kRampSlope = formulas::kRampSlope;

  __device__ float ramp(float x) const { return saturate(fmaf(x, ramp_slope_, ramp_at_zero_)); }

  float ramp_slope_ = kRampSlope;
  float ramp_at_zero_ = kBound * kRampSlope;
};

class Silu {
 public:
  __device__ explicit Silu(formulas::Activation /*silu*/) {}

  __device__ float operator()(float x) const { return x * gain_ * formulas::logistic(x); }

  __device__ Silu only_if(bool is_on) const {
    Silu silu = *this;
    if (!is_on) silu.gain_ = 0;
    return silu;
  }

  template <typename Use>
  __device__ void go_back(float x, float gradient, Use use) const {
    // From the activation's own result, so that x need not keep a register.
    const float share = formulas::logistic(x);
    use(gradient * fmaf(x * share, 1 - share, share));
  }

 private:
  float gain_ = 1;  // A choice would become a branch around the exponential, and part the loads.
};

}  // namespace tic::kernels::cuda
