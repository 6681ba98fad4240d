#pragma once

#include "graph/graph.h"
#include "kernels/formulas/ssd_loss.h"

// The loss of a single-shot detector. Each op starts with the four tensors of an AnchorBatch:
//   predictions [batch, 1, 1, anchors * (4 + columns)], int32 labels [batch, anchors],
//   target codes [batch, anchors, 4] and weights [batch, anchors].
namespace tic {

// (the four, anchors [anchors, 4]) -> the weights, with zeros for the anchors that are not kept.
// No gradient passes through it.
struct MineHardExamples {
  static constexpr std::string_view kName = "MineHardExamples";
  formulas::SsdLossRule rule;
  formulas::Miner miner;

  Types infer(const Types& in) const { return {in[3]}; }
};

// (the four) -> the weighted sums of the localization and of the classification losses.
struct SsdLoss {
  static constexpr std::string_view kName = "SsdLoss";
  formulas::SsdLossRule rule;

  Types infer(const Types& in) const;
  Values gradient(const Backward& b) const;
};

// (the four, the gradients of the two sums) -> dpredictions.
struct SsdLossGrad {
  static constexpr std::string_view kName = "SsdLossGrad";
  formulas::SsdLossRule rule;

  Types infer(const Types& in) const { return {in[0]}; }
};

// From the types and the addresses of such an op's inputs.
formulas::AnchorBatch anchor_batch(const Types& in, const std::vector<std::byte*>& inputs);

}  // namespace tic
