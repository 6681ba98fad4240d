#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "backends/selftest/interpreter.h"
#include "graph/ops/detection.h"
#include "tasks/detection/post_processing.h"
#include "tasks/tasks.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

// Between our types and those of the numbers that were recorded from the Object Detection API.
namespace tic {

inline Box recorded_box(const Json& row, int first = 0) {
  return {row[first], row[first + 1], row[first + 2], row[first + 3]};
}

inline std::vector<float> corners_of(Box box) { return {box.ymin, box.xmin, box.ymax, box.xmax}; }

// Classes count from 1.
inline LabelledBoxes recorded_boxes(const Json& rows, const Json& classes = nullptr) {
  LabelledBoxes boxes(rows.size());
  for (size_t k = 0; k < rows.size(); ++k) {
    boxes[k] = {recorded_box(rows[k]), classes.is_null() ? 0 : classes[k].get<int32_t>() - 1};
  }
  return boxes;
}

// From the `boxes` and `classes` of each picture.
inline Tensor recorded_boxes_target(const Json& truth) {
  constexpr int64_t kRoom = 5;
  const auto pictures = static_cast<int64_t>(truth["boxes"].size());
  Tensor target = Tensor::zeros(floats({pictures, kRoom, boxes_type(kRoom).shape[1]}));
  for (int64_t k = 0; k < pictures; ++k) {
    const LabelledBoxes boxes = recorded_boxes(truth["boxes"][k], truth["classes"][k]);
    std::ranges::copy(std::as_bytes(std::span(boxes)), row_view(target, k).data());
  }
  return target;
}

// Of all the pictures, from values that are laid out as predictions are.
struct CodesAndLogits {
  CodesAndLogits(const Tensor& predictions, int64_t anchors) {
    for (int64_t picture = 0; picture < predictions.shape()[0]; ++picture) {
      const std::span<const float> values = row_view(predictions, picture).values<float>();
      const auto first_logit = values.begin() + anchors * formulas::kCodeSize;
      codes.insert(codes.end(), values.begin(), first_logit);
      logits.insert(logits.end(), first_logit, values.end());
    }
  }

  std::vector<float> codes;
  std::vector<float> logits;
};

// The indices of each picture's anchors that count in the loss.
inline Json mined_anchors(Device& device, const ModelSpec& spec, const Tensor& predictions,
                          const Batch& batch) {
  const Detector& detector = *spec.model->detector;
  const NamedTensors inputs = make_task(spec)->step_inputs(spec, batch);
  const Tensor weights = run_op(device, MineHardExamples{detector.loss, *detector.miner},
                                {predictions, inputs.at("anchor_labels"), inputs.at("target_codes"),
                                 inputs.at("anchor_weights"), inputs.at("anchors")})[0];
  Json all;
  for (int64_t picture = 0; picture < spec.batch_size; ++picture) {
    Json& kept = all.emplace_back(Json::array());
    for (int anchor = 0; const float weight : row_view(weights, picture).values<float>()) {
      if (weight != 0) kept.push_back(anchor);
      ++anchor;
    }
  }
  return all;
}

// To the nearest of ours, as close scores may swap. A row is a class, a score and a box.
inline double gap_to_detection(const Json& row, const Detections& found) {
  double nearest = INFINITY;
  for (const auto& [box, label, score] : found) {
    const double ours[] = {label + 1.0, score, box.ymin, box.xmin, box.ymax, box.xmax};
    double gap = 0;
    for (int k = 0; k < 6; ++k) gap = std::max(gap, std::abs(ours[k] - row[k].get<double>()));
    nearest = std::min(nearest, gap);
  }
  return nearest;
}

}  // namespace tic
