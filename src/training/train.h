#pragma once

#include <functional>
#include <optional>
#include <string>

#include "distributed/cluster.h"
#include "run/flags/settings.h"
#include "run/plan/run_plan.h"

namespace tic {

// Only the chief's has anything in it.
struct TrainResult {
  std::string train_dir;
  std::string last_line;  // For the log, after all else: the best score, if there is one.
  bool is_finished = false;
};

// What makes a run one fold of a cross-validation. It then has no validation of its own.
struct FoldJob {
  Fold fold;
  std::function<void(const RunPlan&)> when_planned;             // It may refuse the run.
  std::function<void(const RunPlan&, Trainer&)> when_finished;  // In this job or an earlier one.
};

// Trains, resumes or fine-tunes, as one of the cluster's workers. It takes over the signals, and
// may throw StoppedBySignal.
TrainResult train(const Settings& given, const Cluster& cluster,
                  const std::optional<FoldJob>& fold = {});

}  // namespace tic
