#pragma once

#include <optional>
#include <set>
#include <vector>

#include "run/plan/run_plan.h"
#include "step/trainer.h"
#include "training/best_checkpoint.h"
#include "training/split_scorer.h"

namespace tic {

// Heads train on cached features in seconds, so unless a flag says otherwise that is all they get.
bool validates_only_at_the_end(const TrainOptions& options);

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
  bool update_best(const Evaluation& evaluation, Progress progress);

  const RunPlan& plan_;
  const Cluster& cluster_;
  SplitScorer scorer_;
  std::optional<BestCheckpoint> best_;
  ValidationHistory history_;
};

}  // namespace tic
