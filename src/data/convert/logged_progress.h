#pragma once

#include <cstdint>
#include <string>

#include "base/log.h"
#include "base/progress.h"
#include "base/stopwatch.h"
#include "base/text.h"

namespace tic {

// A bar on a terminal, and now and then a line for the logs of batch jobs. Not thread-safe.
class LoggedProgress {
 public:
  LoggedProgress(const std::string& title, int64_t total)
      : title_(title), total_(total), bar_(title, total) {}

  void count_one() {
    constexpr double kSecondsBetweenLines = 30;
    ++done_;
    const double seconds_left = since_start_.seconds() * (total_ - done_) / done_;
    const std::string detail = fmt::format("{} of {}, {} left", with_commas(done_),
                                           with_commas(total_), format_duration(seconds_left));
    bar_.update(done_, detail);
    if (since_logged_.seconds() < kSecondsBetweenLines) return;
    log_info("{}: {}", title_, detail);
    since_logged_.restart();
  }

 private:
  std::string title_;
  int64_t total_;
  int64_t done_ = 0;
  ProgressBar bar_;
  Stopwatch since_start_;
  Stopwatch since_logged_;
};

}  // namespace tic
