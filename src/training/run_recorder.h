#pragma once

#include <cstdint>

#include "training/saver.h"
#include "training/summaries.h"
#include "training/training_run.h"

namespace tic {

// What the chief alone writes of a run: its log, metrics, events and checkpoints.
class RunRecorder {
 public:
  RunRecorder(const TrainingRun& run, int64_t first_step);

  bool logs(int64_t step) const { return log_.logs(step); }
  bool needs_weights_after(int64_t step) const;

  // The first is for the last step that the trainer started. The second is for a logged one that it
  // may have gone beyond.
  void step_done(StepMetrics metrics);
  void earlier_step_done(StepMetrics metrics, const LossParts& parts);
  // `seconds` do not count against the steps' speed.
  void validation_done(const ValidationMetrics& metrics, double seconds);

  Saver& saver() { return saver_; }

 private:
  void record(StepMetrics metrics, const std::optional<LossParts>& parts);
  std::vector<HeadLoss> head_losses(const LossParts& parts) const;

  const TrainingRun& run_;
  StepLog log_;
  Summaries summaries_;
  Saver saver_;
};

}  // namespace tic
