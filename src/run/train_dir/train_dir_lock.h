#pragma once

#include "base/files.h"

namespace tic {

// An exclusive flock on a folder. The kernel releases it however the process ends, so it is never
// stale.
class TrainDirLock {
 public:
  // Makes the folder if need be. Fails if another job has it, and says which.
  explicit TrainDirLock(const fs::path& folder);
  ~TrainDirLock();
  TrainDirLock(const TrainDirLock&) = delete;
  TrainDirLock& operator=(const TrainDirLock&) = delete;

 private:
  bool try_to_take();

  fs::path file_;
  int descriptor_ = -1;
};

}  // namespace tic
