#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "inference/scoring.h"
#include "run/plan/run_plan.h"
#include "step/trainer.h"

// Inference with the weights that a trainer has, on all its clones. It computes in float32, as eval
// does. The constructors' arguments must outlive their objects.
namespace tic {

class CloneEvaluators {
 public:
  CloneEvaluators(const ModelSpec& spec, int clones, Trainer& trainer);

  // The trainer's present ones, which it returns. All workers call it together.
  NamedTensors load_weights(bool uses_averages, const Cluster& cluster);

  Infer infer();

 private:
  Trainer& trainer_;
  std::vector<std::optional<Evaluator>> evaluators_;  // One for each clone.
};

// Null unless the run has --cache_features.
std::shared_ptr<const FeatureTable> features_for_run(const RunPlan& plan, const Dataset& split,
                                                     Trainer& trainer);

class SplitScorer {
 public:
  // Takes all its memory now, and computes the split's features if the run caches them.
  SplitScorer(const RunPlan& plan, const Dataset& split, Trainer& trainer, const Cluster& cluster);

  // With no example in it yet.
  std::unique_ptr<Evaluation> start_evaluation() const;

  // All workers call it together.
  std::unique_ptr<Evaluation> score_weights(const ScoringHooks& hooks);

  std::set<int64_t>& reported_bad_examples() { return reported_bad_examples_; }

 private:
  const RunPlan& plan_;
  const Dataset& split_;
  const Cluster& cluster_;
  CommonOptions options_;
  ModelSpec spec_;
  std::shared_ptr<const FeatureTable> features_;
  CloneEvaluators evaluators_;
  std::set<int64_t> reported_bad_examples_;
};

}  // namespace tic
