#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/formulas/boxes.h"
#include "kernels/formulas/host_device.h"
#include "kernels/formulas/sigmoid_loss.h"

// What one anchor of an SSD adds to the loss (arXiv:1512.02325), and how hard examples are ranked.
namespace tic::formulas {

constexpr int32_t kBackground = 0;  // As a label, and among the logits. Classes count from 1.

// The predictions of some pictures, with what they should be. An anchor's index runs through all
// the pictures. A picture's predictions are the codes of all its anchors, and then their logits.
struct AnchorBatch {
  int64_t pictures;
  int64_t anchors;  // Of one picture.
  int64_t columns;  // Logits of one anchor.
  const float* predictions;
  const int32_t* labels;
  const float* target_codes;
  const float* weights;  // Zero for an anchor that does not count.

  TIC_FORMULA int64_t values_per_picture() const { return anchors * (kCodeSize + columns); }
  TIC_FORMULA int64_t code_offset(int64_t i) const {
    return i / anchors * values_per_picture() + i % anchors * kCodeSize;
  }
  TIC_FORMULA int64_t logits_offset(int64_t i) const {
    return i / anchors * values_per_picture() + anchors * kCodeSize + i % anchors * columns;
  }
  TIC_FORMULA bool is_positive(int64_t i) const { return labels[i] != kBackground; }
  TIC_FORMULA bool is_negative(int64_t i) const { return !is_positive(i) && weights[i] != 0; }

  TIC_FORMULA AnchorBatch picture(int64_t index) const {
    return {1,
            anchors,
            columns,
            predictions + index * values_per_picture(),
            labels + index * anchors,
            target_codes + index * anchors * kCodeSize,
            weights + index * anchors};
  }
};

struct AnchorLoss {
  float localization = 0;
  float classification = 0;

  TIC_FORMULA void add(AnchorLoss more, float weight = 1) {
    localization += weight * more.localization;
    classification += weight * more.classification;
  }
  TIC_FORMULA float dot(AnchorLoss factors) const {
    return localization * factors.localization + classification * factors.classification;
  }
};

struct SsdLossRule {
  enum class Kind : int32_t { kSigmoid, kSoftmax, kFocal };

  Kind kind = Kind::kSigmoid;
  float huber_delta = 1;
  float focal_gamma = 2;               // Of arXiv:1708.02002.
  BinaryTarget focal_alphas = {1, 1};  // The weights of a target of 1, and of 0.
  bool background_is_zeros = false;    // Whether a negative's own logit has the target 0.
  AnchorLoss weights = {1, 1};         // Of the two sums.

  TIC_FORMULA bool is_target(int64_t column, int32_t label) const {
    return column == label && (label != kBackground || !background_is_zeros);
  }
};

TIC_FORMULA float huber(float error, float delta) {
  const float size = fabsf(error);
  return size <= delta ? size * size / 2 : delta * (size - delta / 2);
}

TIC_FORMULA float sigmoid(float x) { return 1 / (1 + expf(-x)); }

TIC_FORMULA float log_sum_exp(const float* logits, int64_t count) {
  float largest = logits[0];
  for (int64_t c = 1; c < count; ++c) largest = fmaxf(largest, logits[c]);
  float total = 0;
  for (int64_t c = 0; c < count; ++c) total += expf(logits[c] - largest);
  return largest + logf(total);
}

// What the focal loss multiplies the cross-entropy by. `doubt` is 1 - the target's probability.
TIC_FORMULA float focus(const SsdLossRule& rule, float doubt, bool is_target) {
  const float power = rule.focal_gamma == 2 ? doubt * doubt : powf(doubt, rule.focal_gamma);
  return power * (is_target ? rule.focal_alphas.yes : rule.focal_alphas.no);
}

// Of one logit, under the sigmoid or the focal loss.
TIC_FORMULA float binary_loss(const SsdLossRule& rule, float logit, bool is_target) {
  const float wrongness = is_target ? -logit : logit;
  if (rule.kind == SsdLossRule::Kind::kSigmoid) return softplus(wrongness);
  return focus(rule, sigmoid(wrongness), is_target) * softplus(wrongness);
}

TIC_FORMULA float binary_loss_slope(const SsdLossRule& rule, float logit, bool is_target) {
  const float wrongness = is_target ? -logit : logit;
  const float doubt = sigmoid(wrongness);
  float slope = doubt;
  if (rule.kind == SsdLossRule::Kind::kFocal) {
    slope += rule.focal_gamma * sigmoid(-wrongness) * softplus(wrongness);
    slope *= focus(rule, doubt, is_target);
  }
  return is_target ? -slope : slope;
}

TIC_FORMULA float localization_loss(const SsdLossRule& rule, const AnchorBatch& batch, int64_t i) {
  if (!batch.is_positive(i)) return 0;
  const float* code = batch.predictions + batch.code_offset(i);
  float sum = 0;
  for (int k = 0; k < kCodeSize; ++k) {
    sum += huber(code[k] - batch.target_codes[i * kCodeSize + k], rule.huber_delta);
  }
  return sum;
}

TIC_FORMULA float classification_loss(const SsdLossRule& rule, const AnchorBatch& batch,
                                      int64_t i) {
  const float* logits = batch.predictions + batch.logits_offset(i);
  const int32_t label = batch.labels[i];
  if (rule.kind == SsdLossRule::Kind::kSoftmax) {
    return log_sum_exp(logits, batch.columns) - logits[label];
  }
  float sum = 0;
  for (int64_t c = 0; c < batch.columns; ++c) {
    sum += binary_loss(rule, logits[c], rule.is_target(c, label));
  }
  return sum;
}

// Before any weight, but nothing for an anchor that does not count.
TIC_FORMULA AnchorLoss anchor_loss(const SsdLossRule& rule, const AnchorBatch& batch, int64_t i) {
  if (batch.weights[i] == 0) return {};
  return {localization_loss(rule, batch, i), classification_loss(rule, batch, i)};
}

// Over a picture's anchors, or some that lie a stride apart. The rule's weights are still to come.
TIC_FORMULA AnchorLoss summed_losses(const SsdLossRule& rule, const AnchorBatch& picture,
                                     int64_t first = 0, int64_t stride = 1) {
  AnchorLoss sums;
  for (int64_t i = first; i < picture.anchors; i += stride) {
    sums.add(anchor_loss(rule, picture, i), picture.weights[i]);
  }
  return sums;
}

// Writes the gradients of one anchor's code and logits, given those of the two weighted sums.
TIC_FORMULA void anchor_loss_grad(const SsdLossRule& rule, const AnchorBatch& batch, int64_t i,
                                  AnchorLoss dsums, float* dpredictions) {
  const float of_code = dsums.localization * rule.weights.localization * batch.weights[i];
  const int64_t code = batch.code_offset(i);
  for (int k = 0; k < kCodeSize; ++k) {
    const float error = batch.predictions[code + k] - batch.target_codes[i * kCodeSize + k];
    const float slope = fmaxf(-rule.huber_delta, fminf(error, rule.huber_delta));
    dpredictions[code + k] = batch.is_positive(i) ? of_code * slope : 0;
  }

  const float of_logits = dsums.classification * rule.weights.classification * batch.weights[i];
  const float* logits = batch.predictions + batch.logits_offset(i);
  float* dlogits = dpredictions + batch.logits_offset(i);
  const int32_t label = batch.labels[i];
  if (batch.weights[i] == 0) {
    for (int64_t c = 0; c < batch.columns; ++c) dlogits[c] = 0;
  } else if (rule.kind == SsdLossRule::Kind::kSoftmax) {
    const float log_total = log_sum_exp(logits, batch.columns);
    for (int64_t c = 0; c < batch.columns; ++c) {
      dlogits[c] = of_logits * (expf(logits[c] - log_total) - (c == label ? 1.0F : 0.0F));
    }
  } else {
    for (int64_t c = 0; c < batch.columns; ++c) {
      dlogits[c] = of_logits * binary_loss_slope(rule, logits[c], rule.is_target(c, label));
    }
  }
}

// Hard example mining, in each picture alone. Non-maximum suppression picks among the predicted
// boxes, the hardest first. Of its picks, all positives are kept, and the first few negatives.
struct Miner {
  BoxCoder coder;
  AnchorLoss hardness = {1, 1};  // What each loss counts for in the ranking.
  float iou_threshold = 0.7F;
  int32_t max_picks = 64;                  // Zero: any number.
  int32_t max_negatives_per_positive = 0;  // Likewise.
  int32_t min_negatives = 0;

  TIC_FORMULA bool has_room_after(int64_t picks) const {
    return max_picks == 0 || picks < max_picks;
  }
  TIC_FORMULA int64_t negatives_to_keep(int64_t positives) const {
    if (max_negatives_per_positive == 0) return INT64_MAX;
    const int64_t in_proportion = positives * max_negatives_per_positive;
    return in_proportion > min_negatives ? in_proportion : min_negatives;
  }
};

// Rises with the number. Unlike floats, keys can be sorted even if a run has diverged to NaN.
TIC_FORMULA uint32_t sort_key(float number) {
  constexpr uint32_t kSign = uint32_t{1} << 31;
  uint32_t bits = 0;
  memcpy(&bits, &number, sizeof(bits));
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

}  // namespace tic::formulas
