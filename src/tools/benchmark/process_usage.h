#pragma once

#include <optional>

// What Linux has counted of this process.
namespace tic {

// Summed over the threads that are alive. Both are zero where the kernel does not count them.
struct CoreTimes {
  double running_secs = 0;
  double waiting_secs = 0;  // Ready to run, with no core free.

  CoreTimes& operator+=(const CoreTimes& more);
  CoreTimes operator-(const CoreTimes& earlier) const;

  std::optional<double> waiting_share() const;
};

CoreTimes core_times();

}  // namespace tic
