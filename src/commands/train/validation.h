#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "commands/common/options.h"
#include "commands/inference/scoring.h"
#include "training/trainer.h"
#include "training/validation_history.h"

namespace tic {

// The split to score while training, or null if the run scores none. All workers call it together.
std::unique_ptr<Dataset> open_validation_split(const TrainOptions& options, const Dataset& training,
                                               const Cluster& cluster);

struct Validation {
  ValidationMetrics metrics;
  Evaluation evaluation;
};

// Scores a run's weights between its steps, on all its clones. Every worker has one, and all come
// to the same decisions. What it is given must outlive it.
class Validator {
 public:
  struct Setup {
    const TrainOptions& options;  // With their choices made, and the run's last step.
    const Dataset& training;
    const Dataset& split;
    Trainer& trainer;
    const Cluster& cluster;
  };

  // Takes all its memory now. The history is the chief's.
  Validator(const Setup& setup, ValidationHistory history);

  // Also true for the step that a run resumes from, if its validation was cut short.
  bool is_due(Progress progress) const;
  bool has_lost_patience() const;
  const ValidationHistory& history() const { return history_; }
  const Dataset& split() const { return setup_.split; }

  // `between_batches` may throw, which leaves the history as it was.
  Validation validate(Progress progress, const std::function<void()>& between_batches);

 private:
  void load_weights();

  Setup setup_;
  CommonOptions scoring_options_;
  Classifier classifier_;
  std::vector<ClassIds> classes_;
  std::vector<std::optional<Evaluator>> evaluators_;  // One for each clone.
  ValidationHistory history_;
};

}  // namespace tic
