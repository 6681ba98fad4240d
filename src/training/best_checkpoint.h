#pragma once

#include <optional>
#include <set>

#include "run/plan/run_plan.h"
#include "run/train_dir/validation_scores.h"
#include "step/trainer.h"

namespace tic {

CheckpointScore score_of(const Evaluation& evaluation, const RunPlan& plan, Progress progress);

// The chief's hold on a run's best/. Its checkpoint is replaced only by one that is better on the
// same pictures. What it is given must outlive it.
class BestCheckpoint {
 public:
  // It writes nothing yet. If what best/ holds was scored on other pictures, it is scored again.
  BestCheckpoint(const RunPlan& plan, Trainer& trainer, std::set<int64_t>& reported_bad_examples);

  // Of what best/ holds, on the plan's validation split.
  const std::optional<CheckpointScore>& score() const { return score_; }
  bool has_another_score() const { return has_another_score_; }  // Than it had before this job.

  // Whether this job only repeats the steps that led to it, as after a kill.
  bool is_ahead_on_this_path() const { return is_ahead_on_this_path_; }

  // Call it once, when the job may write in the train_dir.
  void adopt(const fs::path& train_dir);

  // Returns whether the trainer's weights are better, and best/ now holds them.
  bool offer(const Evaluation& evaluation, Progress progress);

 private:
  void score_again();
  void write_scores(const Evaluation& evaluation, const CheckpointScore& score) const;
  void set_aside();
  fs::path folder() const;

  const RunPlan& plan_;
  Trainer& trainer_;
  std::set<int64_t>& bad_examples_named_;
  fs::path train_dir_;
  std::optional<CheckpointScore> score_;
  std::unique_ptr<Evaluation> unwritten_;    // Of score_again.
  std::optional<std::string> why_unscored_;  // If best/ holds what cannot be scored on this data.
  bool has_another_score_ = false;
  bool is_ahead_on_this_path_ = false;
};

}  // namespace tic
