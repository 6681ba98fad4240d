#pragma once

#include <string>

#include "distributed/cluster.h"
#include "run/flags/settings.h"

namespace tic {

// Only the chief's has anything in it.
struct TrainResult {
  std::string train_dir;
  std::string last_line;  // For the log, after all else: the best score, if there is one.
};

// Trains, resumes or fine-tunes, as one of the cluster's workers. It takes over the signals, and
// may throw StoppedBySignal.
TrainResult train(const Settings& given, const Cluster& cluster);

}  // namespace tic
