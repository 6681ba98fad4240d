#include "backends/selftest/detection_cases.h"

#include "graph/ops/detection.h"

namespace tic {
namespace {

using formulas::kCodeSize;

// One anchor in eight is positive, and one in eight is ignored. The first picture has no boxes.
Tensors anchor_tensors(CaseList& cases, int64_t pictures, int64_t anchors, int64_t columns) {
  const Tensor labels = Tensor::zeros({DType::kInt32, {pictures, anchors}});
  const Tensor weights = cases.values({pictures, anchors}, 0.5F, 1);
  for (int64_t i = anchors; i < pictures * anchors; ++i) {
    const int64_t draw = cases.from_one_to(8);
    if (draw == 1) labels.values<int32_t>()[i] = cases.from_one_to(columns - 1);
    if (draw == 2) weights.values<float>()[i] = 0;
  }
  return {cases.values({pictures, 1, 1, anchors * (kCodeSize + columns)}, -3, 3), labels,
          cases.values({pictures, anchors, kCodeSize}), weights};
}

// Crowded, so that suppression has long chains to follow.
Tensor overlapping_anchors(CaseList& cases, int64_t count) {
  Tensor anchors = cases.values({count, kCodeSize}, 0, 0.3F);
  for (int64_t i = 0; i < count * kCodeSize; ++i) {
    if (i % kCodeSize >= 2) anchors.values<float>()[i] += 0.6F;
  }
  return anchors;
}

}  // namespace

void add_detection_losses(CaseList& cases) {
  using enum formulas::SsdLossRule::Kind;
  const int64_t anchors = 200 + cases.from_one_to(200);
  const Tensors batch =
      anchor_tensors(cases, 1 + cases.from_one_to(2), anchors, 1 + cases.from_one_to(20));
  const Tensors to_mine = batch + Tensors{overlapping_anchors(cases, anchors)};

  const formulas::SsdLossRule sigmoid{.weights = {2, 0.5F}};
  const formulas::SsdLossRule softmax{.kind = kSoftmax, .huber_delta = INFINITY};
  const formulas::SsdLossRule focal{.kind = kFocal,
                                    .huber_delta = 0.5F,
                                    .focal_gamma = 1.5F,
                                    .focal_alphas = {0.75F, 0.25F},
                                    .background_is_zeros = true};
  for (const formulas::SsdLossRule& rule : {sigmoid, softmax, focal}) {
    cases.add(SsdLoss{rule}, batch);
    cases.add(SsdLossGrad{rule}, batch + Tensors{Tensor::scalar(2.0F), Tensor::scalar(3.0F)});
  }
  cases.add(MineHardExamples{sigmoid,
                             {.hardness = {0, 1},
                              .iou_threshold = 0.9F,
                              .max_picks = 0,
                              .max_negatives_per_positive = 3,
                              .min_negatives = 2}},
            to_mine);
  cases.add(MineHardExamples{softmax, {.iou_threshold = 0.6F, .max_picks = 30}}, to_mine);
}

}  // namespace tic
