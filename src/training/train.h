#pragma once

#include <functional>
#include <optional>
#include <string>

#include "distributed/cluster.h"
#include "run/flags/settings.h"
#include "run/plan/run_plan.h"
#include "training/train_result.h"

namespace tic {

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
