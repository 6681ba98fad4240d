#pragma once

#include <optional>
#include <string>

#include "run/plan/run_plan.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_lock.h"

namespace tic {

// The chief's lock on its train_dir, from before the run is planned until the job ends.
class RunFolder {
 public:
  // Locks the folder if it exists, and writes nothing else. An empty path means a new folder.
  explicit RunFolder(const std::string& train_dir);

  // Makes the folder if need be, takes it back to the plan's first step, and records the plan.
  TrainDir& open(const RunRequest& request, const RunPlan& plan);

  // For a run that takes no step. Its record only learns where the data is now.
  void update_finished(const RunRequest& request, const RunPlan& plan);

 private:
  fs::path claim_new_folder(const TrainOptions& options);

  std::optional<TrainDirLock> lock_;
  std::optional<TrainDir> folder_;
};

std::string flags_to_resume(const fs::path& train_dir);

}  // namespace tic
