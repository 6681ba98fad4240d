#pragma once

#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "distributed/cluster.h"

namespace tic {

// What may befall one worker, and concerns them all.
struct StopFlags {
  std::optional<int> stop_signal;
  bool is_out_of_time = false;
  bool is_asked_to_save = false;
  bool has_no_input = false;  // So it is about to fail.

  bool ends_run() const { return stop_signal || is_out_of_time || has_no_input; }
};

// How some steps' time went to waiting for each other.
struct Waiting {
  double share = 0;              // The workers' mean.
  std::optional<int> straggler;  // The rank that the others waited for, if there is one.
};

// From the time that each worker waited, out of `seconds`.
Waiting judge_waiting(std::vector<double> seconds_waited, double seconds);

// Workers hold it before each step, so that all stop after the same one. It is between the hosts
// alone, and asks nothing of a device.
class StepSync {
 public:
  explicit StepSync(const Cluster& cluster);

  // Gives all workers' news in one. `seconds_in_sums` is this worker's total so far.
  StopFlags hold(const StopFlags& own, double seconds_in_sums);

  Waiting take_waiting();  // Of the steps since the last call.

 private:
  const Cluster& cluster_;
  double seconds_in_roll_calls_ = 0;
  double seconds_told_ = 0;
  std::vector<double> seconds_waited_;  // By rank.
  std::optional<Stopwatch> since_held_;
  double seconds_ = 0;
};

}  // namespace tic
