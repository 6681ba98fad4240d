#pragma once

#include <algorithm>

namespace tic {

// Tells a stall from slowness, given what happened in each short stretch of time.
class StallClock {
 public:
  struct Stretch {
    double seconds = 0;
    bool made_progress = false;
    double processor_seconds = 0;  // Of the threads that are watched, together.
  };

  explicit StallClock(double timeout_secs) : timeout_secs_(timeout_secs) {}

  void add(const Stretch& stretch) {
    if (stretch.made_progress) return restart();
    const double seconds = std::min(stretch.seconds, kLongestStretchSecs);
    without_progress_ += seconds;
    asleep_ = stretch.processor_seconds > kBusyShare * seconds ? 0 : asleep_ + seconds;
  }

  void restart() { without_progress_ = asleep_ = 0; }

  // A process that computes is more likely in one long kernel than spinning, so it gets longer.
  bool is_stalled() const {
    return asleep_ >= timeout_secs_ ||
           without_progress_ >= timeout_secs_ + std::max(timeout_secs_, kLeastExtraSecs);
  }

  double seconds_without_progress() const { return without_progress_; }

 private:
  // A longer one means that the whole process was suspended, by Ctrl-Z or a scheduler.
  static constexpr double kLongestStretchSecs = 0.25;
  static constexpr double kBusyShare = 0.01;
  static constexpr double kLeastExtraSecs = 60;

  double timeout_secs_;
  double without_progress_ = 0;
  double asleep_ = 0;
};

}  // namespace tic
