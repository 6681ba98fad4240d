#pragma once

#include "training/run_folder.h"
#include "training/train_result.h"
#include "training/training_run.h"

// How a job ends, and what it then tells the user.
namespace tic {

// Runs the loop. Throws StoppedBySignal if a signal has ended it early.
TrainResult run_to_the_end(const TrainingRun& run);

// For the chief, when the run that it would resume has reached its end already.
TrainResult leave_finished(const RunRequest& request, const RunPlan& plan, RunFolder& folder,
                           std::optional<Validator>& validator);

}  // namespace tic
