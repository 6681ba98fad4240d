#pragma once

#include <cstdint>
#include <string_view>

#include "graph/graph.h"
#include "kernels/formulas/activation.h"
#include "kernels/formulas/response_norm.h"

// Batch norm is three small ops, so that fusion can hand each to a neighbouring kernel:
//
//   mean, variance = Moments(z)
//   scale, shift   = BatchNormCoefficients(mean, variance, gamma, beta)
//   y              = Affine(z, scale, shift)
//
// All but z and y hold one number for each channel. Inference feeds the moving statistics to the
// second op, and a bias is the third op alone, with a scale of one.
namespace tic {

using formulas::Activation;
using formulas::kGelu;
using formulas::kHardSwish;
using formulas::kLinear;
using formulas::kRelu;
using formulas::kRelu6;
using formulas::kSigmoid;
using formulas::kSilu;

TensorType per_channel(const TensorType& x);
int64_t values_per_channel(const TensorType& x);

// (z) -> mean, biased variance.
struct Moments {
  static constexpr std::string_view kName = "Moments";

  Types infer(const Types& in) const { return {per_channel(in[0]), per_channel(in[0])}; }
  Values gradient(const Backward& b) const;
};

// (dmean, dvariance, mean) -> slope, offset, such that dz = z * slope + offset.
struct MomentsGrad {
  static constexpr std::string_view kName = "MomentsGrad";
  int64_t values_per_channel = 1;

  Types infer(const Types& in) const { return {in[0], in[0]}; }
};

// (mean, variance, gamma, beta) -> scale = gamma / sqrt(variance + epsilon), beta - mean * scale.
struct BatchNormCoefficients {
  static constexpr std::string_view kName = "BatchNormCoefficients";
  float epsilon = 0;

  Types infer(const Types& in) const { return {in[0], in[0]}; }
  Values gradient(const Backward& b) const;
};

// (dscale, dshift, mean, variance, gamma) -> dmean, dvariance, dgamma, dbeta.
struct BatchNormCoefficientsGrad {
  static constexpr std::string_view kName = "BatchNormCoefficientsGrad";
  float epsilon = 0;

  Types infer(const Types& in) const { return Types(4, in[0]); }
};

// (z, scale, shift) -> activation(z * scale + shift).
struct Affine {
  static constexpr std::string_view kName = "Affine";
  static constexpr bool kInPlace = true;
  Activation activation = kLinear;

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dy, z, scale, shift) -> dz.
struct AffineInputGrad {
  static constexpr std::string_view kName = "AffineInputGrad";
  static constexpr bool kInPlace = true;
  Activation activation = kLinear;

  Types infer(const Types& in) const { return {in[0]}; }
};

// (dy, z, scale, shift) -> dscale, dshift.
struct AffineCoefficientsGrad {
  static constexpr std::string_view kName = "AffineCoefficientsGrad";
  Activation activation = kLinear;

  Types infer(const Types& in) const { return {in[2], in[3]}; }
};

// (x, epsilon [1]) -> y = (x - mean) * factor, factor = 1 / sqrt(variance + epsilon), over the
// channels of each pixel. Its gamma and beta are an Affine, which the next convolution can absorb.
struct LayerNorm {
  static constexpr std::string_view kName = "LayerNorm";

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dy, y, factor) -> dx.
struct LayerNormGrad {
  static constexpr std::string_view kName = "LayerNormGrad";
  static constexpr bool kInPlace = true;

  Types infer(const Types& in) const { return {in[0]}; }
};

// (x) -> y.
struct LocalResponseNorm {
  static constexpr std::string_view kName = "LocalResponseNorm";
  formulas::ResponseNorm norm;

  Types infer(const Types& in) const { return {in[0]}; }
  Values gradient(const Backward& b) const;
};

// (dy, x) -> dx.
struct LocalResponseNormGrad {
  static constexpr std::string_view kName = "LocalResponseNormGrad";
  formulas::ResponseNorm norm;

  Types infer(const Types& in) const { return {in[0]}; }
};

}  // namespace tic
