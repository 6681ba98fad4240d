#pragma once

#include <cstdint>
#include <future>
#include <optional>

#include "base/stopwatch.h"
#include "run/train_dir/train_dir.h"
#include "step/trainer.h"

namespace tic {

// Decides when to save, and writes while training goes on. The steps wait only for a copy of the
// weights, and for the save before, if that is not done yet. The destructor waits for it too.
class Saver {
 public:
  struct Options {
    double every_secs;                  // Zero: never.
    int64_t every_steps;                // Likewise.
    std::optional<int64_t> saved_step;  // Of the checkpoint that the run resumed from.
  };

  Saver(const Options& options, Trainer& trainer, TrainDir& folder);

  bool is_due(int64_t step) const;

  // Call it after each step that is due, and after any others. A write that fails is a warning,
  // unless it is the third in a row.
  void step_done(Progress progress, bool is_asked_to_save);

  // For a step that is not to be saved: reports an earlier save that has failed, as step_done does.
  void check_on_writing();

  // Returns once this step is on the disk, or fails.
  void save_now(Progress progress);

 private:
  void start(Progress progress);
  void wait();
  void wait_tolerating_failure();

  Options options_;
  Trainer& trainer_;
  TrainDir& folder_;
  Stopwatch since_started_;
  std::optional<int64_t> saved_step_;
  int consecutive_failures_ = 0;
  std::future<int64_t> writing_;  // Gives the step that it saved.
};

}  // namespace tic
