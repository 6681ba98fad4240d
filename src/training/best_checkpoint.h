#pragma once

#include <optional>
#include <set>

#include "run/plan/run_plan.h"
#include "run/train_dir/validation_scores.h"
#include "step/trainer.h"

namespace tic {

CheckpointScore score_of(const Evaluation& evaluation, const RunPlan& plan, Progress progress);

// Manages a run's best/, on the chief. Its checkpoint is replaced only by one that is better on the
// same pictures. The constructor's arguments must outlive it.
class BestCheckpoint {
 public:
  // Writes nothing yet. If what best/ holds was scored on other pictures, it is scored again.
  BestCheckpoint(const RunPlan& plan, Trainer& trainer, std::set<int64_t>& reported_bad_examples);

  // Of what best/ holds, on the plan's validation split.
  const std::optional<CheckpointScore>& score() const { return score_; }
  bool score_has_changed() const { return score_has_changed_; }  // Since the job before.

  // Whether this job only repeats the steps that led to best/, as after a kill.
  bool is_being_replayed() const { return is_being_replayed_; }

  // Writes what the constructor put off. Call once, when the job may write in the train_dir.
  void open(const fs::path& train_dir);

  // Returns whether the trainer's weights are better, and best/ now holds them.
  bool save_if_better(const Evaluation& evaluation, Progress progress);

 private:
  void score_again();
  void write_scores(const Evaluation& evaluation, const CheckpointScore& score) const;
  void set_aside();
  fs::path folder() const;

  const RunPlan& plan_;
  Trainer& trainer_;
  std::set<int64_t>& reported_bad_examples_;
  fs::path train_dir_;
  std::optional<CheckpointScore> score_;
  std::unique_ptr<Evaluation> unwritten_;    // Of score_again.
  std::optional<std::string> why_unscored_;  // If best/ holds what cannot be scored on this data.
  bool score_has_changed_ = false;
  bool is_being_replayed_ = false;
};

}  // namespace tic
