#pragma once

#include <optional>

#include "base/process/signals.h"
#include "base/process/watchdog.h"
#include "base/stopwatch.h"
#include "data/pipeline/pipeline.h"
#include "run/plan/run_plan.h"
#include "run/train_dir/train_dir.h"
#include "step/trainer.h"
#include "training/validation.h"

namespace tic {

// All that a run has made ready before its first step.
struct TrainingRun {
  const RunPlan& plan;
  InputPipeline& input;
  Trainer& trainer;
  const Cluster& cluster;
  TrainDir* folder;  // Only the chief has one.
  std::optional<Validator>& validator;
  Signals& signals;
  Watchdog& watchdog;
  const Stopwatch& since_launch;
};

}  // namespace tic
