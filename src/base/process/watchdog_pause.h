#pragma once

namespace tic {

// While one lives, nothing counts as a stall. It is for work with deadlines of its own.
class WatchdogPause {
 public:
  WatchdogPause();
  ~WatchdogPause();
  WatchdogPause(const WatchdogPause&) = delete;
  WatchdogPause& operator=(const WatchdogPause&) = delete;

  static bool is_in_force();
};

}  // namespace tic
