#pragma once

#include <sched.h>

#include <array>

// Which hardware threads this process may run on.
namespace tic {

struct Affinity {
  // One cpu_set_t holds 1,024, and the calls fail on a machine that could have more.
  std::array<cpu_set_t, 16> mask{};

  static Affinity of_this_thread();  // Empty if the system does not say.

  int count() const;
  bool overlaps(const Affinity& other) const;
};

// Of the core that this thread is on. One if the system does not say.
int threads_per_core();

// Linux still leaves out the cores that a container or a scheduler withholds.
void unbind_all_threads();

}  // namespace tic
