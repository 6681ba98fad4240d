#pragma once

#include <algorithm>

namespace tic {

// Tells a stall from slow work, given the progress and CPU time in each short interval.
class StallClock {
 public:
  struct Interval {
    double seconds = 0;
    bool made_progress = false;
    double processor_seconds = 0;  // Of the threads that are watched, together.
  };

  explicit StallClock(double timeout_secs) : timeout_secs_(timeout_secs) {}

  void add(const Interval& interval) {
    if (interval.made_progress) return restart();
    const double seconds = std::min(interval.seconds, kMaxIntervalSecs);
    without_progress_ += seconds;
    asleep_ = interval.processor_seconds > kBusyShare * seconds ? 0 : asleep_ + seconds;
  }

  void restart() { without_progress_ = asleep_ = 0; }

  // A busy process is more likely in a long kernel than spinning, so its timeout is longer.
  bool is_stalled() const {
    return asleep_ >= timeout_secs_ ||
           without_progress_ >= timeout_secs_ + std::max(timeout_secs_, kMinExtraSecs);
  }

  double seconds_without_progress() const { return without_progress_; }

 private:
  // A longer interval means that the whole process was suspended, by Ctrl-Z or a scheduler.
  static constexpr double kMaxIntervalSecs = 0.25;
  static constexpr double kBusyShare = 0.01;
  static constexpr double kMinExtraSecs = 60;

  double timeout_secs_;
  double without_progress_ = 0;
  double asleep_ = 0;
};

}  // namespace tic
