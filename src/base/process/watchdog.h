#pragma once

#include <functional>
#include <mutex>
#include <thread>

namespace tic {

// While it lives, a process in which no thread makes progress (see activity.h) logs what each is
// doing, and exits with ExitStatus::kStalled. It exits without unwinding the stacks.
class Watchdog {
 public:
  explicit Watchdog(double timeout_secs);

  // While it lives, a stall calls `save` on another thread before the exit. So its own thread must
  // leave alone all that `save` uses. Once that has begun, the destructor does not return.
  class Rescue {
   public:
    Rescue(Watchdog& watchdog, std::function<void()> save);
    ~Rescue();
    Rescue(const Rescue&) = delete;
    Rescue& operator=(const Rescue&) = delete;

   private:
    Watchdog& watchdog_;
  };

  // While it lives, any watchdog's stall calls `end` last, to end more than this process.
  class Ending {
   public:
    explicit Ending(std::function<void()> end);
    ~Ending();
    Ending(const Ending&) = delete;
    Ending& operator=(const Ending&) = delete;
  };

 private:
  void watch(const std::stop_token& stop);
  [[noreturn]] void report_and_rescue(double stalled_secs);

  double timeout_secs_;
  std::mutex rescue_mutex_;
  std::function<void()> rescue_;
  std::jthread thread_;  // Last, so that it is joined first.
};

}  // namespace tic
