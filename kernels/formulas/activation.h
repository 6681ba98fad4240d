#pragma once

#include <cmath>

#include "kernels/formulas/host_device.h"

namespace tic::formulas {

struct Activation {
  enum class Kind {
    kClamp,      // Passes values between the two bounds, and clamps the rest.
    kHardSwish,  // x times a ramp, which climbs from zero at the low bound to one at the high.
    kSigmoid,
    kSilu,  // x * sigmoid(x).
    kGelu,  // x times the normal distribution's share below x: the form with erf, and not tanh.
  };

  Kind kind = Kind::kClamp;
  float low = -INFINITY;
  float high = INFINITY;

  friend bool operator==(Activation, Activation) = default;
};

constexpr Activation kLinear{};
constexpr Activation kRelu{.low = 0};
constexpr Activation kRelu6{.low = 0, .high = 6};
constexpr Activation kHardSwish{Activation::Kind::kHardSwish, -3, 3};
constexpr Activation kSigmoid{Activation::Kind::kSigmoid};
constexpr Activation kSilu{Activation::Kind::kSilu};
constexpr Activation kGelu{Activation::Kind::kGelu};

constexpr float kRampSlope = 1 / (kHardSwish.high - kHardSwish.low);
constexpr float kRootOfAHalf = 0.70710678F;
constexpr float kPeakOfNormal = 0.39894228F;  // 1 / sqrt(2 pi).

TIC_FORMULA bool is_clamp(Activation activation) {
  return activation.kind == Activation::Kind::kClamp;
}

// The others are cheap enough to choose between for each value.
TIC_FORMULA bool is_smooth(Activation activation) {
  return !is_clamp(activation) && activation.kind != Activation::Kind::kHardSwish;
}

// NaN stays NaN, so that a diverged run shows in its loss.
TIC_FORMULA float clamp_to_bounds(Activation activation, float x) {
  if (x < activation.low) return activation.low;
  return x > activation.high ? activation.high : x;
}

TIC_FORMULA float ramp(Activation hard_swish, float x) {
  return (clamp_to_bounds(hard_swish, x) - hard_swish.low) * kRampSlope;
}

TIC_FORMULA float logistic(float x) {
#ifdef __CUDA_ARCH__
  // Four instructions. The exact ones take thirty, and the intrinsics spend registers on denormals.
  constexpr float kLog2OfE = 1.44269504F;
  float result = -x * kLog2OfE;
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(result));
  result += 1;
  // Volatile, or nvcc would branch around all this where padding discards the result.
  asm volatile("rcp.approx.ftz.f32 %0, %0;" : "+f"(result));
  return result;
#else
  return 1 / (1 + expf(-x));
#endif
}

TIC_FORMULA float normal_share_below(float x) { return 0.5F + 0.5F * erff(x * kRootOfAHalf); }

TIC_FORMULA float activate_piecewise(Activation activation, float x) {
  return is_clamp(activation) ? clamp_to_bounds(activation, x) : x * ramp(activation, x);
}

TIC_FORMULA float activate_smooth(Activation activation, float x) {
  if (activation.kind == Activation::Kind::kGelu) return x * normal_share_below(x);
  return activation.kind == Activation::Kind::kSilu ? x * logistic(x) : logistic(x);
}

TIC_FORMULA float activate(Activation activation, float x) {
  return is_smooth(activation) ? activate_smooth(activation, x) : activate_piecewise(activation, x);
}

// As in TensorFlow, a clamp's slope at a bound is zero.
TIC_FORMULA float piecewise_slope(Activation activation, float x) {
  const float clamp_slope = x > activation.low && x < activation.high ? 1 : 0;
  return is_clamp(activation) ? clamp_slope : ramp(activation, x) + x * clamp_slope * kRampSlope;
}

TIC_FORMULA float smooth_slope(Activation activation, float x) {
  if (activation.kind == Activation::Kind::kGelu) {
    return normal_share_below(x) + x * kPeakOfNormal * expf(-0.5F * x * x);
  }
  const float sigmoid = logistic(x);
  const float its_slope = sigmoid * (1 - sigmoid);
  return activation.kind == Activation::Kind::kSilu ? sigmoid + x * its_slope : its_slope;
}

TIC_FORMULA float slope(Activation activation, float x) {
  return is_smooth(activation) ? smooth_slope(activation, x) : piecewise_slope(activation, x);
}

}  // namespace tic::formulas
