#pragma once

#include <csignal>
#include <optional>
#include <string_view>
#include <thread>

namespace tic {

// Thrown after a graceful stop on a signal. The exit status is 128 + the signal.
struct StoppedBySignal {
  int signal;
};

// Takes over the process's signals. Make it before any other thread, and only one.
// SIGINT, SIGTERM and SIGHUP end the process at once with status 128 + n, unless they are deferred.
// A closed pipe and the limit on a file's size become errors of the write that meets them.
class Signals {
 public:
  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  // From now on the first of those three only asks to stop. A second still ends the process.
  // `meanwhile` tells the user what the process does before it ends.
  void defer_stopping(std::string_view meanwhile = "Finishing the step and saving");
  std::optional<int> stop_request() const;

  // Whether SIGUSR1 has come since the last call.
  bool take_save_request();

 private:
  // The one thread that does not block the signals. It sleeps, so it is never stuck in a call that
  // would keep a handler from running.
  std::jthread receiver_;
  sigset_t earlier_mask_{};
};

}  // namespace tic
