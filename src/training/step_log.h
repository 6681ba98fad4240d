#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.h"
#include "base/stopwatch.h"
#include "run/train_dir/metrics_file.h"

namespace tic {

// The share of some steps' time that went to waiting for input.
class WaitShare {
 public:
  void add(const StepMetrics& step);
  double take();  // Of the steps added since the last call.

 private:
  double seconds_ = 0;
  double waiting_ = 0;
};

// The step lines, and the progress bar below them.
class StepLog {
 public:
  struct Options {
    int64_t first_step;
    std::optional<int64_t> last_step;
    int64_t every_n_steps;  // Zero: never.
    int64_t total_batch;
  };

  explicit StepLog(const Options& options);

  bool logs(int64_t step) const;

  // Call it after each step that it logs, and after any others. If the step is one to log, it fills
  // in the speed and the share of waiting, and returns true.
  bool step_done(StepMetrics& metrics);

  void exclude_time(double seconds) { excluded_secs_ += seconds; }  // From the speed.

 private:
  std::string time_left(int64_t step) const;

  Options options_;
  std::optional<ProgressBar> bar_;
  Stopwatch since_start_;
  Stopwatch since_logged_;
  double excluded_secs_ = 0;
  WaitShare waited_since_logged_;
  int64_t logged_step_;
};

}  // namespace tic
