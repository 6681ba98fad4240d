#include "tasks/classification/multi_label/tag_scores.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/process/activity.h"
#include "distributed/collectives.h"

namespace tic {

double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

void TagScores::add(int64_t index, std::span<const float> logits,
                    const std::vector<int32_t>& true_tags) {
  truths_.resize(truths_.size() + tags_);
  for (const int32_t tag : true_tags) truths_[rows() * tags_ + tag] = 1;
  logits_.insert(logits_.end(), logits.begin(), logits.end());
  indices_.push_back(index);
}

void TagScores::gather(const Cluster& cluster) {
  if (cluster.size() == 1) return;
  indices_ = concatenate_over_workers(cluster, std::move(indices_));
  logits_ = concatenate_over_workers(cluster, std::move(logits_));
  truths_ = concatenate_over_workers(cluster, std::move(truths_));
  std::vector<int64_t> by_index(rows());
  std::iota(by_index.begin(), by_index.end(), 0);
  std::ranges::sort(by_index, {}, [&](int64_t row) { return indices_[row]; });
  *this = select(by_index);
}

TagScores TagScores::without(const std::vector<int64_t>& left_out) const {
  std::vector<int64_t> kept;
  for (int64_t row = 0; row < rows(); ++row) {
    if (!std::ranges::binary_search(left_out, indices_[row])) kept.push_back(row);
  }
  return select(kept);
}

TagScores TagScores::select(const std::vector<int64_t>& rows) const {
  TagScores some(tags_);
  for (const int64_t row : rows) {
    some.indices_.push_back(indices_[row]);
    std::copy_n(&logits_[row * tags_], tags_, std::back_inserter(some.logits_));
    std::copy_n(&truths_[row * tags_], tags_, std::back_inserter(some.truths_));
  }
  return some;
}

std::vector<ClassCounts> TagScores::counts() const {
  std::vector<ClassCounts> all(tags_);
  for (int64_t row = 0; row < rows(); ++row) {
    for (int64_t tag = 0; tag < tags_; ++tag) {
      const bool predicted = is_predicted(logit(row, tag));
      all[tag].examples += is_true(row, tag) ? 1 : 0;
      all[tag].predictions += predicted ? 1 : 0;
      all[tag].correct += predicted && is_true(row, tag) ? 1 : 0;
    }
  }
  return all;
}

// The mean, over the examples that have the tag, of the precision among all that score at least as
// high. It ranks by logits, since probabilities near one round to ties.
std::optional<double> TagScores::average_precision(int64_t tag) const {
  mark_progress();
  std::vector<float> positives;
  for (int64_t row = 0; row < rows(); ++row) {
    if (is_true(row, tag)) positives.push_back(logit(row, tag));
  }
  if (positives.empty()) return std::nullopt;
  std::ranges::sort(positives, std::greater());

  // Each example counts at the best positive that it reaches, and at all that follow.
  std::vector<int64_t> first_reached(positives.size() + 1);
  for (int64_t row = 0; row < rows(); ++row) {
    ++first_reached[std::ranges::lower_bound(positives, logit(row, tag), std::greater()) -
                    positives.begin()];
  }
  double sum = 0;
  int64_t ranked = 0;
  for (size_t k = 0; k < positives.size(); ++k) {
    ranked += first_reached[k];
    const auto hits =
        std::ranges::upper_bound(positives, positives[k], std::greater()) - positives.begin();
    sum += static_cast<double>(hits) / ranked;
  }
  return sum / positives.size();
}

std::optional<double> TagScores::mean_average_precision() const {
  double sum = 0;
  int64_t defined = 0;
  for (int64_t tag = 0; tag < tags_; ++tag) {
    if (const std::optional<double> precision = average_precision(tag)) {
      sum += *precision;
      ++defined;
    }
  }
  return defined > 0 ? std::optional(sum / defined) : std::nullopt;
}

double TagScores::loss() const {
  double sum = 0;
  for (size_t k = 0; k < logits_.size(); ++k) {
    const double wrongness = truths_[k] != 0 ? -logits_[k] : logits_[k];
    sum += std::max(wrongness, 0.0) + std::log1p(std::exp(-std::abs(wrongness)));
  }
  return sum / logits_.size();
}

}  // namespace tic
