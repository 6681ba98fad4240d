#pragma once

#include <string_view>

#include "graph/graph.h"
#include "kernels/formulas/update_rules.h"

// Ops that give variables their next values.
namespace tic {

// (weights, the rule's slots..., gradient, rate, the rule's powers...) -> weights, slots...
// The rule sees gradient + weight_decay * weights, but for the first `undecayed` of them.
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

// (average, value, least rate) -> average + max(rate, least rate) * (value * gain - average).
// The rate is one minus the decay. The scalar input lets a young average move faster, or if it
// is formulas::kStayPut, not at all.
struct MovingAverage {
  static constexpr std::string_view kName = "MovingAverage";
  static constexpr bool kInPlace = true;
  float rate = 0;
  float gain = 1;

  Types infer(const Types& in) const { return {in[0]}; }
};

}  // namespace tic
