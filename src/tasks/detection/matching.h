#pragma once

#include <span>

#include "data/image/labelled_box.h"
#include "models/ssd/detector.h"

// Which box each anchor is to predict.
namespace tic {

constexpr int kUnmatched = -1;
constexpr int kIgnored = -2;

// The index of each anchor's box, or one of those two.
std::vector<int> match_anchors(const Matcher& matcher, std::span<const Box> anchors,
                               std::span<const LabelledBox> boxes);

// The targets of a formulas::AnchorBatch. They start as zeros.
struct AnchorTargets {
  AnchorTargets(int64_t pictures, int64_t anchors);

  Tensor labels;
  Tensor codes;
  Tensor weights;
};

// Writes one picture's, with weights of 1, and 0 for ignored anchors. Returns how many are matched.
int64_t assign_targets(const Detector& detector, std::span<const Box> anchors,
                       std::span<const LabelledBox> boxes, int64_t picture, AnchorTargets& targets);

}  // namespace tic
