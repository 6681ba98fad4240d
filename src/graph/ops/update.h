#pragma once

#include <string_view>
#include <vector>

#include "base/tensor.h"
#include "graph/graph.h"
#include "kernels/formulas/update_rules.h"

// Ops that give variables their next values.
namespace tic {

// (weights, the rule's slots..., gradient, rate, the rule's powers...) -> weights, slots...
// The first `undecayed` weights get no weight decay.
struct ApplyUpdate {
  static constexpr std::string_view kName = "ApplyUpdate";
  static constexpr bool kInPlace = true;
  formulas::UpdateRule rule;
  float weight_decay = 0;
  int64_t undecayed = 0;

  int slots() const;
  int powers() const;
  Types infer(const Types& in) const;
};

// (x, a sum of squares) -> x, scaled so that the root of that sum would be at most `max_norm`.
struct ClipNorm {
  static constexpr std::string_view kName = "ClipNorm";
  static constexpr bool kInPlace = true;
  float max_norm = 1;

  Types infer(const Types& in) const { return {in[0]}; }
};

// (weights, direction, rate, chunks) -> weights - rate * trust ratio * direction, as in LAMB.
// The ratio is the norm of a variable over that of its direction.
struct TrustedStep {
  static constexpr std::string_view kName = "TrustedStep";
  static constexpr bool kInPlace = true;

  Types infer(const Types& in) const { return {in[0]}; }
};

// One variable in a flat buffer. The length counts values.
struct Span {
  int64_t length;
  bool has_trust_ratio;
};

// For TrustedStep: a host table of the formulas::Chunks of consecutive spans.
Tensor split_into_chunks(const std::vector<Span>& spans);

// (average, value, min rate) -> average + max(rate, min rate) * (value * gain - average).
// The rate is one minus the decay. The scalar input lets a young average move faster, or freezes
// the average if it is formulas::kFrozen.
struct MovingAverage {
  static constexpr std::string_view kName = "MovingAverage";
  static constexpr bool kInPlace = true;
  float rate = 0;
  float gain = 1;

  Types infer(const Types& in) const { return {in[0]}; }
};

}  // namespace tic
