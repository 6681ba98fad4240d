#pragma once

#include <optional>

#include "training/training_run.h"

namespace tic {

// At its last step or stopped early, and with no validation due.
bool is_finished(const TrainOptions& options, const std::optional<Validator>& validator,
                 Progress progress);

// The one training loop, for every device and every worker. It goes on until the run is finished, a
// signal to any worker asks it to stop or --max_train_secs is up, and then the chief saves. Returns
// that signal. `progress` is kept up to date, for errors.
std::optional<int> run_steps(const TrainingRun& run, Progress& progress);

}  // namespace tic
