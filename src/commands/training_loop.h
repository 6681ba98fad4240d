#pragma once

#include <optional>
#include <vector>

#include "base/signals.h"
#include "base/stopwatch.h"
#include "base/watchdog.h"
#include "commands/options.h"
#include "input/pipeline.h"
#include "training/train_dir.h"
#include "training/trainer.h"

namespace tic {

// All that a run has made ready before its first step.
struct TrainingRun {
  const TrainOptions& options;  // With its choices made.
  const Dataset& dataset;
  const Schedule& schedule;
  const std::vector<ModelVariable>& variables;
  InputPipeline& input;
  Trainer& trainer;
  const Cluster& cluster;
  Communicator& communicator;       // Of this worker's first clone.
  std::optional<TrainDir>& folder;  // Only the chief has one.
  Signals& signals;
  Watchdog& watchdog;
  const Stopwatch& since_launch;
  bool resumes;
};

bool is_finished(const TrainOptions& options, Progress progress);

// The one training loop, for every device and every worker. It goes on until the run is finished, a
// signal to any worker asks it to stop or --max_train_secs is up, and then the chief saves. Returns
// that signal. `progress` is kept up to date, for errors.
std::optional<int> run_steps(const TrainingRun& run, Progress& progress);

}  // namespace tic
