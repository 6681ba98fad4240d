#include "base/process/machine.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/process/cgroups.h"

namespace tic {
namespace {

int cores_in_affinity_mask() {
  // One cpu_set_t holds 1,024 cores, and the call fails on a machine that could have more.
  cpu_set_t mask[16];
  if (sched_getaffinity(0, sizeof(mask), mask) == 0) return CPU_COUNT_S(sizeof(mask), mask);
  return static_cast<int>(std::thread::hardware_concurrency());
}

// From a file whose lines start with a name and a number.
std::optional<size_t> read_statistic(const char* file, std::string_view name) {
  std::ifstream lines(file);
  std::string word;
  size_t number = 0;
  while (lines >> word) {
    if (word == name && lines >> number) return number;
  }
  return std::nullopt;
}

}  // namespace

int available_cores() {
  int cores = cores_in_affinity_mask();
  if (const auto quota = cores_in_quota()) {
    cores = std::min(cores, static_cast<int>(std::ceil(*quota)));
  }
  return std::max(cores, 1);
}

size_t available_memory() {
  const std::optional<size_t> kibibytes = read_statistic("/proc/meminfo", "MemAvailable:");
  return std::min(kibibytes ? *kibibytes * 1024 : SIZE_MAX,
                  memory_left_in_cgroups().value_or(SIZE_MAX));
}

}  // namespace tic
