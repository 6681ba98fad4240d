#pragma once

#include <optional>
#include <vector>

#include "run/plan/training_data.h"
#include "run/plan/weight_source.h"
#include "run/train_dir/run_description.h"
#include "step/schedule.h"

// Deciding a run, which touches no device and writes nothing. All workers do it together, and what
// only the chief can see is sent to the others.
namespace tic {

// What the flags come to, before any data is read.
struct RunRequest {
  Settings settings;     // As resolve_settings gives them.
  Settings kept;         // Those of them that only the run's record has.
  TrainOptions options;  // With their choices made.
  WeightSource weight_source;
  // The user's --checkpoint_path, if it is the run's own.
  std::optional<fs::path> checkpoint_to_keep;
};

RunRequest request_run(const Settings& given, const Cluster& cluster);

// Everything that is decided about a run.
struct RunPlan {
  TrainOptions options;  // With their choices made. Its max_number_of_steps is the last step.
  std::string_view flag_of_length;  // The flag that decides the last step.
  TrainingData data;
  StepSettings step;
  std::vector<ModelVariable> variables;
  Schedule schedule;
  Progress start;
  bool resumes = false;
  // Whether a run that was in floats goes on in int8, or the reverse. Their scores do not compare.
  bool switches_quantization = false;

  // Only the chief has these.
  RunDescription description;
  Settings changed;  // The flags that differ from the record's, with their values there.
  std::optional<int64_t> examples_before;  // Set if the training data is not what it was.
  bool has_new_validation = false;
};

RunPlan plan_run(const RunRequest& request, const Cluster& cluster);

}  // namespace tic
