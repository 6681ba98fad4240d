#include "kernels/cpu/hard_examples.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/cpu/softplus.h"

namespace tic::kernels::cpu {
namespace {

using formulas::AnchorBatch;
using formulas::Box;
using formulas::SsdLossRule;

std::vector<float> classification_losses(const SsdLossRule& rule, const AnchorBatch& picture) {
  std::vector<float> losses(picture.anchors);
  if (rule.kind != SsdLossRule::Kind::kSigmoid) {
    for (int64_t i = 0; i < picture.anchors; ++i) losses[i] = classification_loss(rule, picture, i);
    return losses;
  }
  // The usual loss is a softplus for each logit, and COCO has 174,000 of them in a picture.
  constexpr int64_t kAnchorsAtOnce = 64;
  std::vector<float> terms(kAnchorsAtOnce * picture.columns);
  for (int64_t first = 0; first < picture.anchors; first += kAnchorsAtOnce) {
    const int64_t count = std::min(kAnchorsAtOnce, picture.anchors - first);
    const float* logits = picture.predictions + picture.logits_offset(first);
    std::copy_n(logits, count * picture.columns, terms.begin());
    for (int64_t k = 0; k < count; ++k) {
      const int32_t label = picture.labels[first + k];
      if (rule.is_target(label, label)) terms[k * picture.columns + label] *= -1;
    }
    softplus(count * picture.columns, terms.data(), terms.data());
    for (int64_t k = 0; k < count; ++k) {
      const auto row = terms.begin() + k * picture.columns;
      losses[first + k] = std::reduce(row, row + picture.columns);
    }
  }
  return losses;
}

// The indices of the keys, by rising key and then by index. It is a radix sort, as comparing
// takes five times as long.
std::vector<int32_t> sorted_indices(const std::vector<uint32_t>& keys) {
  std::vector<int32_t> order(keys.size());
  std::vector<int32_t> next(keys.size());
  std::iota(order.begin(), order.end(), 0);
  for (int shift = 0; shift < 32; shift += 8) {
    const auto digit_of = [&](int32_t index) { return (keys[index] >> shift) & 255; };
    std::array<int32_t, 256> starts{};
    for (const int32_t index : order) ++starts[digit_of(index)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const int32_t index : order) next[starts[digit_of(index)]++] = index;
    std::swap(order, next);
  }
  return order;
}

std::vector<int32_t> hardest_first(const SsdLossRule& rule, const formulas::Miner& miner,
                                   const AnchorBatch& picture) {
  const std::vector<float> of_classes = classification_losses(rule, picture);
  std::vector<uint32_t> keys(picture.anchors);
  for (int64_t i = 0; i < picture.anchors; ++i) {
    const formulas::AnchorLoss loss{localization_loss(rule, picture, i), of_classes[i]};
    keys[i] = ~formulas::sort_key(picture.weights[i] == 0 ? 0 : loss.dot(miner.hardness));
  }
  return sorted_indices(keys);
}

// Greedy non-maximum suppression. Boxes that overlap by the usual 0.99 have nearly the same left
// edge, so each is compared only with its neighbours in that order.
class Suppression {
 public:
  Suppression(const std::vector<Box>& boxes, float threshold)
      : threshold_(threshold), places_(boxes.size()) {
    std::vector<uint32_t> keys(boxes.size());
    for (size_t i = 0; i < boxes.size(); ++i) keys[i] = formulas::sort_key(boxes[i].xmin);
    by_left_edge_.reserve(boxes.size());
    for (const int32_t index : sorted_indices(keys)) {
      places_[index] = static_cast<int32_t>(by_left_edge_.size());
      by_left_edge_.push_back({boxes[index]});
    }
  }

  // Returns false if a box that was picked before suppresses this one.
  bool try_to_pick(int32_t index) {
    constexpr float kForRounding = 1e-3F;
    const int64_t own = places_[index];
    const Box box = by_left_edge_[own].box;
    const float reach = box.width() * ((1 - threshold_) / threshold_ + kForRounding);
    for (const int64_t step : {-1, 1}) {
      for (int64_t k = own + step; k >= 0 && k < std::ssize(by_left_edge_); k += step) {
        const auto& [other, is_picked] = by_left_edge_[k];
        if (std::abs(other.xmin - box.xmin) > reach) break;
        if (is_picked && iou(box, other) > threshold_) return false;
      }
    }
    return by_left_edge_[own].is_picked = true;
  }

 private:
  struct Candidate {
    Box box;
    bool is_picked = false;
  };

  float threshold_;
  std::vector<Candidate> by_left_edge_;
  std::vector<int32_t> places_;  // Of each box, in that order.
};

}  // namespace

void mine_hard_examples(const SsdLossRule& rule, const formulas::Miner& miner,
                        const AnchorBatch& picture, const Box* anchors, float* mined) {
  std::vector<Box> boxes(picture.anchors);
  int64_t positives_left = 0;
  for (int64_t i = 0; i < picture.anchors; ++i) {
    boxes[i] = miner.coder.decode(picture.predictions + i * formulas::kCodeSize, anchors[i]);
    positives_left += picture.is_positive(i) ? 1 : 0;
  }
  Suppression suppression(boxes, miner.iou_threshold);

  std::fill_n(mined, picture.anchors, 0.0F);
  std::vector<int32_t> negatives;
  int64_t positives = 0;
  int64_t picks = 0;
  for (const int32_t i : hardest_first(rule, miner, picture)) {
    const bool has_all =
        positives_left == 0 && std::ssize(negatives) >= miner.negatives_to_keep(positives);
    if (has_all || !miner.has_room_after(picks)) break;
    positives_left -= picture.is_positive(i) ? 1 : 0;
    if (!suppression.try_to_pick(i)) continue;
    ++picks;
    if (picture.is_negative(i)) negatives.push_back(i);
    if (picture.is_positive(i)) {
      mined[i] = picture.weights[i];
      ++positives;
    }
  }
  negatives.resize(std::min(std::ssize(negatives), miner.negatives_to_keep(positives)));
  for (const int32_t i : negatives) mined[i] = picture.weights[i];
}

}  // namespace tic::kernels::cpu
