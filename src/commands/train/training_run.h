#pragma once

#include <optional>
#include <vector>

#include "base/signals.h"
#include "base/stopwatch.h"
#include "base/watchdog.h"
#include "commands/common/options.h"
#include "commands/common/run_record.h"
#include "commands/train/validation.h"
#include "input/pipeline.h"
#include "training/train_dir.h"
#include "training/trainer.h"

namespace tic {

// All that a run has made ready before its first step.
struct TrainingRun {
  const TrainOptions& options;  // With their choices made, and the run's last step.
  const Dataset& dataset;
  const Schedule& schedule;
  const std::vector<ModelVariable>& variables;
  InputPipeline& input;
  Trainer& trainer;
  const Cluster& cluster;
  Communicator& communicator;       // Of this worker's first clone.
  std::optional<TrainDir>& folder;  // Only the chief has one.
  const RunRecord& record;
  std::optional<Validator>& validator;
  Signals& signals;
  Watchdog& watchdog;
  const Stopwatch& since_launch;
  bool resumes;
};

}  // namespace tic
