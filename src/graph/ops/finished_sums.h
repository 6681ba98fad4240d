#pragma once

#include <optional>
#include <string_view>

#include "graph/op.h"
#include "graph/ops/fused.h"

// Fused ops for a device that sums over pixels in two launches, of which the second can also do a
// batch norm's arithmetic on the sums. Each holds the op that sums, and ends its inputs and outputs
// with that op's.
namespace tic {

// `sums` ends in a mean and a variance: ([moving mean, moving variance, min rate], gamma, beta,
// ...)
// -> [the next moving mean and variance], scale, shift, ...
struct SumsAndStatistics {
  static constexpr std::string_view kName = "SumsAndStatistics";

  struct Moving {
    MovingAverage mean;
    MovingAverage variance;
  };

  Op sums;
  BatchNormCoefficients coefficients;
  std::optional<Moving> moving{};

  int own_inputs() const { return moving ? 5 : 2; }
  int own_outputs() const { return outputs_in_place() + 2; }
  // So many of the first outputs may be written over their inputs.
  int outputs_in_place() const { return moving ? 2 : 0; }

  Types infer(const Types& in) const;
};

// `sums` ends in dscale and dshift: (mean, variance, gamma, ...) -> the four outputs of the
// StatisticsGrad, or with no `moments` of the BatchNormCoefficientsGrad, ...
struct SumsAndStatisticsGrad {
  static constexpr std::string_view kName = "SumsAndStatisticsGrad";
  static constexpr int kOwnInputs = 3;
  static constexpr int kOwnOutputs = 4;

  Op sums;
  BatchNormCoefficientsGrad coefficients;
  std::optional<MomentsGrad> moments{};

  Types infer(const Types& in) const;
};

}  // namespace tic
