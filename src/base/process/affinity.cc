#include "base/process/affinity.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <system_error>

#include "base/text.h"

namespace tic {

Affinity Affinity::of_this_thread() {
  Affinity own;
  sched_getaffinity(0, sizeof(own.mask), own.mask.data());
  return own;
}

int Affinity::count() const { return CPU_COUNT_S(sizeof(mask), mask.data()); }

bool Affinity::overlaps(const Affinity& other) const {
  Affinity both;
  CPU_AND_S(sizeof(mask), both.mask.data(), mask.data(), other.mask.data());
  return both.count() > 0;
}

int threads_per_core() {
  // A mask in hexadecimal, such as 00000001,00000001.
  std::ifstream siblings(
      fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings", sched_getcpu()));
  int threads = 0;
  for (uint32_t word = 0; siblings >> std::hex >> word; siblings.ignore()) {
    threads += std::popcount(word);
  }
  return std::max(threads, 1);
}

void unbind_all_threads() {
  Affinity all;
  std::memset(all.mask.data(), 0xFF, sizeof(all.mask));
  sched_setaffinity(0, sizeof(all.mask), all.mask.data());  // Even with no /proc.
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const std::optional<pid_t> thread = parse_number<pid_t>(task.path().filename().native());
    if (thread) sched_setaffinity(*thread, sizeof(all.mask), all.mask.data());
  }
}

}  // namespace tic
