#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tasks/tasks.h"

namespace tic {

// A line of validation.jsonl.
struct ValidationMetrics {
  int64_t step = 0;
  double epoch = 0;
  int64_t examples = 0;  // That were scored.
  int64_t bad_examples = 0;
  std::vector<HeadMetrics> heads;
  bool is_best = false;  // So far.
};

// What a checkpoint is ranked by.
struct CheckpointScore {
  int64_t step = 0;
  double epoch = 0;
  double value = 0;   // The overall_score, such as the accuracy.
  size_t metric = 0;  // Which of kScoreNames that is. An index, so that workers can copy it.
  double loss = 0;
  int64_t examples = 0;
  int64_t bad_examples = 0;
  uint64_t split_id = 0;  // A hash of the examples that it was scored on. Zero if unknown.

  Metric score() const { return {kScoreNames[metric], value}; }
  void set_score(const Metric& score) {
    value = score.value;
    metric = std::ranges::find(kScoreNames, score.name) - std::begin(kScoreNames);
  }

  // A small split has many ties, which the loss settles.
  bool beats(const std::optional<CheckpointScore>& other) const {
    return !other || value > other->value || (value == other->value && loss < other->loss);
  }
  bool operator==(const CheckpointScore&) const = default;
};

// What validation.jsonl says of a run's validations.
struct ValidationHistory {
  int64_t last_step = -1;
  std::optional<CheckpointScore> best;  // The latest with is_best set.
  int since_best = 0;                   // Validations.

  void add(const CheckpointScore& score, bool is_best) {
    last_step = score.step;
    since_best = is_best ? 0 : since_best + 1;
    if (is_best) best = score;
  }
};

}  // namespace tic
