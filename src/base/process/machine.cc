#include "base/process/machine.h"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/process/affinity.h"
#include "base/process/cgroups.h"

namespace tic {
namespace {

int cores_in_affinity_mask() {
  const int cores = Affinity::of_this_thread().count();
  return cores > 0 ? cores : static_cast<int>(std::thread::hardware_concurrency());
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

size_t free_memory_of_machine() {
  const std::optional<size_t> kibibytes = read_statistic("/proc/meminfo", "MemAvailable:");
  return std::min(kibibytes ? *kibibytes * 1024 : SIZE_MAX,
                  memory_left_in_cgroups().value_or(SIZE_MAX));
}

size_t memory_in_use() {
  return read_statistic("/proc/self/status", "RssAnon:").value_or(0) * 1024;
}

std::atomic<int> sharers = 1;
std::atomic<size_t> most_memory_in_use = 0;  // If there are several sharers.

}  // namespace

int available_cores() {
  int cores = cores_in_affinity_mask();
  if (const auto quota = cores_in_quota()) {
    cores = std::min(cores, static_cast<int>(std::ceil(*quota)));
  }
  return std::max(cores, 1);
}

size_t available_memory() {
  if (sharers == 1) return free_memory_of_machine();
  const size_t most = most_memory_in_use;
  return std::min(free_memory_of_machine(), most - std::min(most, memory_in_use()));
}

size_t peak_memory_bytes() {
  if (const auto kibibytes = read_statistic("/proc/self/status", "VmHWM:"))
    return *kibibytes * 1024;
  // Not the first choice, as it starts at the size of the parent process.
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

void share_memory_among(int processes) {
  most_memory_in_use = memory_in_use() + free_memory_of_machine() / processes;
  sharers = processes;
}

int memory_sharers() { return sharers; }

}  // namespace tic
