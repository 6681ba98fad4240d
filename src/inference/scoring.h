#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "inference/evaluator.h"
#include "run/options/options.h"
#include "tasks/classification/class_ids.h"
#include "tasks/classification/scores.h"

// One pass over a split, for eval and for validation while training.
namespace tic {

struct ScoringTask {
  const CommonOptions& options;  // With their choices made.
  const Dataset& dataset;
  const Classifier& classifier;
  const std::vector<ClassIds>& classes;  // For each head.
  const Cluster& cluster;
  std::optional<int64_t> max_batches;
  bool logs_progress = false;
  std::set<int64_t>* bad_examples_named = nullptr;  // By earlier passes. This one's are added.
};

// Takes at most one batch for each clone. The logits are valid until the next call.
using Infer = std::function<std::vector<HeadLogits>(std::span<const Batch>)>;
Infer on_one_device(Evaluator& evaluator);

// Each worker scores its own batches. All must call it together, and all get the totals.
Evaluation score(const ScoringTask& task, const Infer& infer);

}  // namespace tic
