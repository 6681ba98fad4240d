#include "tasks/detection/matching.h"

namespace tic {

std::vector<int> match_anchors(const Matcher& matcher, std::span<const Box> anchors,
                               std::span<const LabelledBox> boxes) {
  std::vector<int> matches(anchors.size(), kUnmatched);
  if (boxes.empty()) return matches;

  // Of equals, the first wins.
  std::vector<float> best_overlaps(anchors.size());
  std::vector<size_t> best_anchors(boxes.size());
  for (size_t k = 0; k < boxes.size(); ++k) {
    float of_box = 0;
    for (size_t i = 0; i < anchors.size(); ++i) {
      const float overlap = iou(boxes[k].box, anchors[i]);
      if (overlap > of_box) {
        of_box = overlap;
        best_anchors[k] = i;
      }
      if (overlap > best_overlaps[i]) {
        best_overlaps[i] = overlap;
        matches[i] = static_cast<int>(k);
      }
    }
  }
  for (size_t i = 0; i < anchors.size(); ++i) {
    if (best_overlaps[i] >= matcher.matched_threshold) continue;
    matches[i] = best_overlaps[i] < matcher.unmatched_threshold ? kUnmatched : kIgnored;
  }
  if (matcher.forces_matches) {
    for (auto k = static_cast<int>(boxes.size()); k-- > 0;) matches[best_anchors[k]] = k;
  }
  return matches;
}

AnchorTargets::AnchorTargets(int64_t pictures, int64_t anchors)
    : labels(Tensor::zeros({DType::kInt32, {pictures, anchors}})),
      codes(Tensor::zeros(floats({pictures, anchors, formulas::kCodeSize}))),
      weights(Tensor::zeros(floats({pictures, anchors}))) {}

int64_t assign_targets(const Detector& detector, std::span<const Box> anchors,
                       std::span<const LabelledBox> boxes, int64_t picture,
                       AnchorTargets& targets) {
  const size_t first = picture * anchors.size();
  const std::span<int32_t> labels = targets.labels.values<int32_t>().subspan(first);
  const std::span<float> codes = targets.codes.values<float>().subspan(first * formulas::kCodeSize);
  const std::span<float> weights = targets.weights.values<float>().subspan(first);

  int64_t matched = 0;
  const std::vector<int> matches = match_anchors(detector.matcher, anchors, boxes);
  for (size_t i = 0; i < anchors.size(); ++i) {
    weights[i] = matches[i] == kIgnored ? 0 : 1;
    if (matches[i] < 0) continue;
    const LabelledBox& object = boxes[matches[i]];
    labels[i] = object.label + 1;
    detector.coder.encode(object.box, anchors[i], &codes[i * formulas::kCodeSize]);
    ++matched;
  }
  return matched;
}

}  // namespace tic
