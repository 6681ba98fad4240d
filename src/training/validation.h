#pragma once

#include <optional>
#include <set>
#include <vector>

#include "inference/scoring.h"
#include "run/plan/run_plan.h"
#include "step/trainer.h"
#include "training/best_checkpoint.h"

namespace tic {

// Scores a run's weights between its steps, on all its clones, and keeps the best. Every worker has
// one, and all come to the same decisions. The constructor's arguments must outlive it.
class Validator {
 public:
  // Takes all its memory now. The plan has a validation split.
  Validator(const RunPlan& plan, Trainer& trainer, const Cluster& cluster);

  // Also true for the step that a run resumes from, if its validation was cut short.
  bool is_due(Progress progress) const;
  bool should_stop_early() const;
  int validations_since_best() const { return history_.since_best; }

  BestCheckpoint& best() { return *best_; }  // Only the chief has one.

  // A hook that throws leaves all as it was.
  ValidationMetrics validate(Progress progress, const ScoringHooks& hooks);

 private:
  void load_weights();
  bool update_best(const Evaluation& evaluation, Progress progress);

  const RunPlan& plan_;
  Trainer& trainer_;
  const Cluster& cluster_;
  CommonOptions scoring_options_;
  ModelSpec spec_;
  std::set<int64_t> reported_bad_examples_;
  std::optional<BestCheckpoint> best_;
  std::vector<std::optional<Evaluator>> evaluators_;  // One for each clone.
  ValidationHistory history_;
};

}  // namespace tic
