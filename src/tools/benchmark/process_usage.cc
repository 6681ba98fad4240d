#include "tools/benchmark/process_usage.h"

#include <filesystem>
#include <fstream>

namespace tic {

CoreTimes& CoreTimes::operator+=(const CoreTimes& more) {
  running_secs += more.running_secs;
  waiting_secs += more.waiting_secs;
  return *this;
}

CoreTimes CoreTimes::operator-(const CoreTimes& earlier) const {
  return {running_secs - earlier.running_secs, waiting_secs - earlier.waiting_secs};
}

std::optional<double> CoreTimes::waiting_share() const {
  // A count falls if a thread has ended in between.
  if (running_secs <= 0 || waiting_secs < 0) return std::nullopt;
  return waiting_secs / (running_secs + waiting_secs);
}

CoreTimes core_times() {
  constexpr double kNanosecond = 1e-9;
  CoreTimes total;
  std::error_code if_absent;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", if_absent)) {
    double running = 0;
    double waiting = 0;
    if (std::ifstream(thread.path() / "schedstat") >> running >> waiting) {
      total += {running * kNanosecond, waiting * kNanosecond};
    }
  }
  return total;
}

}  // namespace tic
