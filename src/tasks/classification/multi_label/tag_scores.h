#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "distributed/cluster.h"
#include "tasks/classification/class_counts.h"

namespace tic {

// A tag is predicted if its probability is above a half.
inline bool is_predicted(float logit) { return logit > 0; }

double sigmoid(double logit);

// A multi-label head's logits and true tags over a split. Average precision ranks all the examples,
// so it keeps five bytes for each tag of each example.
class TagScores {
 public:
  explicit TagScores(int64_t tags) : tags_(tags) {}

  void add(int64_t index, std::span<const float> logits, const std::vector<int32_t>& true_tags);
  void gather(const Cluster& cluster);

  // With the rows whose examples are not among `left_out`, which is sorted.
  TagScores without(const std::vector<int64_t>& left_out) const;

  // Rows are in the order in which they were added, or after `gather`, of their indices.
  int64_t rows() const { return std::ssize(indices_); }
  int64_t tags() const { return tags_; }
  int64_t index(int64_t row) const { return indices_[row]; }
  float logit(int64_t row, int64_t tag) const { return logits_[row * tags_ + tag]; }
  bool is_true(int64_t row, int64_t tag) const { return truths_[row * tags_ + tag] != 0; }

  std::vector<ClassCounts> counts() const;  // For each tag.

  // As scikit-learn's average_precision_score. It is undefined for a tag that no example has, and
  // the mean leaves such tags out.
  std::optional<double> average_precision(int64_t tag) const;
  std::optional<double> mean_average_precision() const;

  // The mean binary cross-entropy of all logits.
  double loss() const;

 private:
  TagScores select(const std::vector<int64_t>& rows) const;

  int64_t tags_;
  std::vector<int64_t> indices_;
  std::vector<float> logits_;
  std::vector<uint8_t> truths_;
};

}  // namespace tic
