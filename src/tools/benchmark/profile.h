#pragma once

#include <string>
#include <vector>

#include "runtime/kernel_timer.h"

namespace tic {

// Kernels that are counted together.
struct ProfileRow {
  std::string op;
  Signature types;  // This and the library are empty in a row for a whole kind of op.
  std::string library;
  int runs = 0;  // In a step, as are the seconds.
  double seconds = 0;
};

// Both lists start with the costliest, and sum to `seconds`.
struct Profile {
  double seconds = 0;
  std::vector<ProfileRow> ops;
  std::vector<ProfileRow> kernels;  // Those with the same op and shapes share a row.
};

// From one or more steps that ran the same kernels. Each kernel counts with its median time.
Profile rank_by_time(const std::vector<std::vector<KernelTime>>& steps);

}  // namespace tic
