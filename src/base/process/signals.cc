#include "base/process/signals.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <mutex>
#include <string_view>
#include <tuple>

namespace tic {
namespace {

// `timeout` signals both its child and its group, so one request can arrive twice.
constexpr int64_t kDebounceMilliseconds = 100;

// Handlers may only use atomics and the calls that POSIX lists as safe for them.
std::atomic<bool> is_deferring = false;
std::atomic<int> first_signal = 0;
std::atomic<int64_t> time_of_first = 0;
std::atomic<bool> is_save_requested = false;
char acknowledgement[160];  // Written only while is_deferring is false.

int64_t milliseconds_now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void acknowledge() {
  const int interrupted_errno = errno;
  std::ignore = ::write(STDERR_FILENO, acknowledgement, std::strlen(acknowledgement));
  errno = interrupted_errno;
}

void on_stop_signal(int signal) {
  if (!is_deferring) ::_exit(128 + signal);
  if (first_signal == 0) {
    time_of_first = milliseconds_now();
    first_signal = signal;
    return acknowledge();
  }
  // A closing terminal sends SIGHUP several times, so a repeat does not force an exit.
  if (signal == SIGHUP) return;
  if (signal == first_signal && milliseconds_now() - time_of_first < kDebounceMilliseconds) return;
  ::_exit(128 + signal);
}

void on_save_signal(int /*signal*/) { is_save_requested = true; }

// With SA_NODEFER, a second signal gets through while the first one's message waits on a full pipe.
void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_NODEFER;
  sigaction(signal, &action, nullptr);
}

bool is_ignored(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void sleep_until_stopped(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

}  // namespace

Signals::Signals() : receiver_(sleep_until_stopped) {
  set_handler(SIGINT, on_stop_signal);
  set_handler(SIGTERM, on_stop_signal);
  if (!is_ignored(SIGHUP)) set_handler(SIGHUP, on_stop_signal);  // It is, under nohup.
  set_handler(SIGUSR1, on_save_signal);
  // Ctrl-C also ends the `tee` that reads the log, and the run has yet to save.
  set_handler(SIGPIPE, SIG_IGN);
  set_handler(SIGXFSZ, SIG_IGN);

  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) sigaddset(&handled, signal);
  pthread_sigmask(SIG_BLOCK, &handled, &earlier_mask_);  // Threads to come inherit it.
}

Signals::~Signals() { pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr); }

void Signals::defer_stopping(std::string_view meanwhile) {
  if (is_deferring) return;
  fmt::format("\n{}. A second Ctrl-C or SIGTERM exits at once\n", meanwhile)
      .copy(acknowledgement, sizeof(acknowledgement) - 1);
  is_deferring = true;
}

std::optional<int> Signals::stop_request() const {
  const int signal = first_signal;
  return signal != 0 ? std::optional(signal) : std::nullopt;
}

bool Signals::take_save_request() { return is_save_requested.exchange(false); }

}  // namespace tic
