#pragma once

#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "distributed/cluster.h"

namespace tic {

// Requests to stop or to save. Any worker may raise one, and all act on it.
struct StopFlags {
  std::optional<int> stop_signal;
  bool is_out_of_time = false;
  bool is_asked_to_save = false;
  bool has_no_input = false;  // The worker's input failed, so the worker is about to fail.

  bool ends_run() const { return stop_signal || is_out_of_time || has_no_input; }
};

// How much of some steps' time the workers spent waiting for each other.
struct WaitStats {
  double share = 0;              // The workers' mean.
  std::optional<int> straggler;  // The rank that the others waited for, if there is one.
};

// From the time that each worker waited, out of `seconds`.
WaitStats wait_stats(std::vector<double> seconds_waited, double seconds);

// A small all-reduce before each step, so that all workers stop after the same step. It runs on the
// hosts, and never waits for a device.
class StepSync {
 public:
  explicit StepSync(const Cluster& cluster);

  // Returns the union of all workers' flags. `all_reduce_secs` is the total time that this worker
  // has waited for gradients so far.
  StopFlags sync(const StopFlags& own, double all_reduce_secs);

  WaitStats take_wait_stats();  // Of the steps since the last call.

 private:
  const Cluster& cluster_;
  double sync_secs_ = 0;
  double reported_secs_ = 0;
  std::vector<double> seconds_waited_;  // By rank.
  std::optional<Stopwatch> since_sync_;
  double seconds_ = 0;
};

}  // namespace tic
