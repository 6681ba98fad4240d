#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "graph/ops/convolution.h"
#include "graph/ops/normalization.h"
#include "graph/ops/update.h"

// Ops that only the fusion pass makes, for devices that have a kernel for them. Each means exactly
// the ops that it replaces, and saves their passes over memory.
namespace tic {

// (z, scale, shift, residual) -> sum_activation(Affine(z, scale, shift) + residual).
struct AffineAdd {
  static constexpr std::string_view kName = "AffineAdd";
  static constexpr bool kInPlace = true;
  Activation activation = kLinear;
  Activation sum_activation = kLinear;  // A clamp.

  Types infer(const Types& in) const { return {in[0]}; }
};

// The backward pass of a residual sum. Operands in brackets come with their option:
// (dy, [addend], [y], z, scale, shift) -> dsum, and AffineCoefficientsGrad(dsum, z, scale, shift).
struct AffineAddGrad {
  static constexpr std::string_view kName = "AffineAddGrad";
  Activation activation = kLinear;
  bool adds = false;                           // To dy.
  std::optional<Activation> sum_activation{};  // The clamp that gave y, which dy then goes through.

  Types infer(const Types& in) const { return {in[0], in.back(), in.back()}; }
};

// (terms...) -> their sum, from left to right.
struct AddAll {
  static constexpr std::string_view kName = "AddAll";
  static constexpr bool kInPlace = true;
  static constexpr int kMaxTerms = 4;

  Types infer(const Types& in) const { return {in[0]}; }
};

// (for each part: z, [scale, shift]) -> the Concat of the parts, each after its Affine if it has
// one.
struct FusedConcat {
  static constexpr std::string_view kName = "FusedConcat";
  std::vector<std::optional<Activation>> affines;

  std::vector<int> part_inputs() const;  // Where each part's z is among the inputs.
  Types infer(const Types& in) const;
};

// (dy, z, scale, shift, slope, offset) -> AffineInputGrad(dy, z, scale, shift) + z * slope +
// offset, which is the whole of a batch norm's dz.
struct BatchNormGrad {
  static constexpr std::string_view kName = "BatchNormGrad";
  static constexpr bool kInPlace = true;
  Activation activation = kLinear;

  Types infer(const Types& in) const { return {in[0]}; }
};

// These two are the ops of their names after a SliceChannels of dy, from `first` on.
struct SliceBatchNormGrad {
  static constexpr std::string_view kName = "SliceBatchNormGrad";
  int64_t first = 0;
  Activation activation = kLinear;

  Types infer(const Types& in) const { return {in[1]}; }
};

struct SliceCoefficientsGrad {
  static constexpr std::string_view kName = "SliceCoefficientsGrad";
  int64_t first = 0;
  Activation activation = kLinear;

  Types infer(const Types& in) const { return {in[2], in[3]}; }
};

// All that a batch norm does with its moments, which saves launches rather than bytes:
// (moving mean, moving variance, mean, variance, gamma, beta, min rate) -> the next moving mean and
// variance, scale, shift.
struct Statistics {
  static constexpr std::string_view kName = "Statistics";
  static constexpr bool kInPlace = true;
  MovingAverage mean;
  MovingAverage variance;
  BatchNormCoefficients coefficients;

  Types infer(const Types& in) const { return Types(4, in[0]); }
};

// The gradient: (dscale, dshift, mean, variance, gamma) -> slope, offset, dgamma, dbeta.
struct StatisticsGrad {
  static constexpr std::string_view kName = "StatisticsGrad";
  BatchNormCoefficientsGrad coefficients;
  MomentsGrad moments;

  Types infer(const Types& in) const { return Types(4, in[0]); }
};

// A convolution that also does the ops around it. Operands in brackets come with their option:
// (x, [scale, shift], weights) -> y, [mean, variance].
struct FusedConv {
  static constexpr std::string_view kName = "FusedConv";
  Window window;
  bool is_depthwise = false;
  std::optional<Activation> affine{};  // x goes through this Affine first.
  bool moments = false;                // Of y.

  Types infer(const Types& in) const;
};

// Likewise its gradients: (dy, [z, scale, shift, [slope, offset]], [x, [scale, shift]], [weights],
// [addend], [z, scale, shift]) -> [dx], [dweights], [dscale, dshift].
struct FusedConvGrad {
  static constexpr std::string_view kName = "FusedConvGrad";
  Window window;
  bool is_depthwise = false;

  // dy goes through this AffineInputGrad first, or with `through_moments` this BatchNormGrad.
  std::optional<Activation> affine_grad{};
  bool through_moments = false;

  std::optional<Shape> dweights{};     // Takes x.
  std::optional<Activation> affine{};  // x goes through this Affine first.

  std::optional<Shape> dx{};               // Takes the weights.
  bool adds = false;                       // To dx.
  std::optional<Activation> clamp_grad{};  // dx then goes back through this clamp, which gave x.
  std::optional<Activation> coefficients_grad{};  // This AffineCoefficientsGrad of dx.

  Types infer(const Types& in) const;
};

}  // namespace tic
