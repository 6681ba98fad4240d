#pragma once

#include <functional>
#include <string>

#include "commands/common/options.h"

namespace tic {

// Gives the text of flags.txt, once the command has filled in what was left to it.
using WriteFlagFile = std::function<std::string(const TrainOptions& chosen)>;

// Trains, resumes or fine-tunes, as one of the cluster's workers. It takes over the signals, and
// may throw StoppedBySignal. On the chief, it returns the run's folder.
std::string train(TrainOptions options, const Cluster& cluster,
                  const WriteFlagFile& write_flag_file);

}  // namespace tic
