#include "tasks/detection/post_processing.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tic {
namespace {

struct Candidate {
  float score;
  int32_t label;
  int32_t anchor;

  // Of equal scores, the first class and then the first anchor win.
  bool operator<(const Candidate& other) const {
    return std::tie(score, other.label, other.anchor) < std::tie(other.score, label, anchor);
  }
};

std::vector<Candidate> candidates_in(const PostProcessing& options, std::span<const float> logits,
                                     int32_t columns) {
  std::vector<Candidate> candidates;
  candidates.reserve(logits.size());
  for (int32_t anchor = 0; int64_t{anchor} * columns < std::ssize(logits); ++anchor) {
    const float* row = &logits[int64_t{anchor} * columns];
    const bool is_softmax = options.converter == ScoreConverter::kSoftmax;
    const float log_total = is_softmax ? formulas::log_sum_exp(row, columns) : 0;
    for (int32_t column = 1; column < columns; ++column) {
      float score = row[column];
      if (is_softmax) score = std::exp(score - log_total);
      if (options.converter == ScoreConverter::kSigmoid) score = formulas::sigmoid(score);
      if (score > options.score_threshold) candidates.push_back({score, column - 1, anchor});
    }
  }
  return candidates;
}

}  // namespace

// Taking all classes' candidates in one order gives what merging the classes would, and stops as
// soon as there are enough.
Detections detect(const Detector& detector, std::span<const Box> anchors,
                  std::span<const float> predictions) {
  const PostProcessing& options = detector.post_processing;
  const std::span<const float> logits = predictions.subspan(anchors.size() * formulas::kCodeSize);
  const auto columns = static_cast<int32_t>(logits.size() / anchors.size());
  std::vector<Candidate> heap = candidates_in(options, logits, columns);
  std::make_heap(heap.begin(), heap.end());

  std::vector<std::vector<Box>> picked(columns - 1);
  Detections detections;
  while (!heap.empty() && std::ssize(detections) < options.max_total) {
    std::pop_heap(heap.begin(), heap.end());
    const auto [score, label, anchor] = heap.back();
    heap.pop_back();
    if (std::ssize(picked[label]) == options.max_per_class) continue;
    const Box box =
        detector.coder.decode(&predictions[int64_t{anchor} * formulas::kCodeSize], anchors[anchor]);
    const auto suppresses = [&](Box other) { return iou(box, other) > options.iou_threshold; };
    if (std::ranges::any_of(picked[label], suppresses)) continue;
    picked[label].push_back(box);
    const Box inside = intersection(box, formulas::kWholePicture);
    if (!inside.is_empty()) detections.push_back({inside, label, score});
  }
  return detections;
}

}  // namespace tic
