#pragma once

#include <optional>

#include "base/signals.h"
#include "base/stopwatch.h"
#include "base/watchdog.h"
#include "commands/train/run_plan.h"
#include "commands/train/validation.h"
#include "input/pipeline.h"
#include "training/train_dir.h"
#include "training/trainer.h"

namespace tic {

// All that a run has made ready before its first step.
struct TrainingRun {
  const RunPlan& plan;
  InputPipeline& input;
  Trainer& trainer;
  const Cluster& cluster;
  Communicator& communicator;       // Of this worker's first clone.
  std::optional<TrainDir>& folder;  // Only the chief has one.
  std::optional<Validator>& validator;
  Signals& signals;
  Watchdog& watchdog;
  const Stopwatch& since_launch;
};

}  // namespace tic
