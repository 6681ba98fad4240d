#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.h"
#include "base/stopwatch.h"

namespace tic {

struct HeadLoss {
  std::string name;
  double loss = 0;  // Unweighted, on the first clone's batch.
};

// Of a job with several workers, since the last logged step.
struct Communication {
  double share = 0;  // Of the time, that went to waiting for sums and for each other.
  std::optional<int> straggler;
  std::string straggler_name;
};

struct StepMetrics {
  int64_t step = 0;  // How many are done, this one included.
  double loss = 0;
  double learning_rate = 0;
  double epoch = 0;               // True passes over the data.
  int64_t steps = 1;              // Since the last metrics. Only a GPU's may be several.
  double seconds = 0;             // The mean of those steps.
  double images_per_second = 0;   // Since the last logged step.
  double input_wait_seconds = 0;  // The part of `seconds` that went to waiting for input.
  double input_wait_share = 0;    // Of the steps' time, since the last logged step.
  std::vector<HeadLoss> heads;    // Of a model file.
  std::optional<Communication> communication;  // At logged steps.
};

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

  void leave_out(double seconds) { left_out_secs_ += seconds; }  // Of the speed.

 private:
  std::string time_left(int64_t step) const;

  Options options_;
  std::optional<ProgressBar> bar_;
  Stopwatch since_start_;
  Stopwatch since_logged_;
  double left_out_secs_ = 0;
  WaitShare waited_since_logged_;
  int64_t logged_step_;
};

}  // namespace tic
