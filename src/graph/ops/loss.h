#pragma once

#include <cstdint>
#include <string_view>

#include "graph/graph.h"

namespace tic {

// (int32 labels [batch]) -> targets [batch, classes]: one_hot * (1 - smoothing) + smoothing /
// classes.
struct SmoothTargets {
  static constexpr std::string_view kName = "SmoothTargets";
  int64_t classes = 0;
  float smoothing = 0;

  Types infer(const Types& in) const { return {floats({in[0].shape[0], classes})}; }
};

// (logits [batch, ..., classes], targets, perhaps class weights) -> the batch's mean softmax
// cross-entropy, times `weight`. Each example's targets sum to one, before the class weights scale
// them.
struct CrossEntropy {
  static constexpr std::string_view kName = "CrossEntropy";
  float weight = 1;

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (dloss, the inputs of CrossEntropy...) -> dlogits.
struct CrossEntropyGrad {
  static constexpr std::string_view kName = "CrossEntropyGrad";
  float weight = 1;

  Types infer(const Types& in) const { return {in[1]}; }
};

// (the inputs of CrossEntropy...) -> the mean binary cross-entropy of all logits, times `weight`.
// Unless the threshold is zero, targets above it count as one, and the others as zero.
struct SigmoidLoss {
  static constexpr std::string_view kName = "SigmoidLoss";
  float weight = 1;
  float threshold = 0;

  Types infer(const Types& in) const { return CrossEntropy{}.infer(in); }
  Values gradient(const Backward& b) const;
};

// (dloss, the inputs of SigmoidLoss...) -> dlogits.
struct SigmoidLossGrad {
  static constexpr std::string_view kName = "SigmoidLossGrad";
  SigmoidLoss loss;

  Types infer(const Types& in) const { return {in[1]}; }
};

// (weights) -> decay * sum(weights^2) / 2. Its gradient is part of ApplyUpdate.
struct WeightPenalty {
  static constexpr std::string_view kName = "WeightPenalty";
  float decay = 0;

  Types infer(const Types& /*in*/) const { return {floats({})}; }
};

}  // namespace tic
