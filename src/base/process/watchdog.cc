#include "base/process/watchdog.h"

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/process/processor_time.h"
#include "base/process/stall_clock.h"
#include "base/process/watchdog_pause.h"
#include "base/stopwatch.h"
#include "base/text.h"

namespace tic {
namespace {

constexpr std::chrono::milliseconds kTick{100};

std::mutex ending_mutex;
std::function<void()> ending;

double processor_seconds_of_other_threads() {
  return processor_seconds_of_all_threads() - processor_seconds_of_this_thread();
}

// Returns the stall's length in seconds, or nothing once it is told to stop.
std::optional<double> wait_for_stall(double timeout_secs, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  StallClock clock(timeout_secs);
  while (!clock.is_stalled()) {
    const Stopwatch tick;
    const uint64_t progress = progress_count();
    const double processor_seconds = processor_seconds_of_other_threads();
    if (alarm.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) {
      return std::nullopt;
    }
    clock.add({.seconds = tick.seconds(),
               .made_progress = progress_count() != progress || WatchdogPause::is_in_force(),
               .processor_seconds = processor_seconds_of_other_threads() - processor_seconds});
  }
  return clock.seconds_without_progress();
}

[[noreturn]] void exit_stalled() { std::_Exit(static_cast<int>(ExitStatus::kStalled)); }

}  // namespace

Watchdog::Watchdog(double timeout_secs)
    : timeout_secs_(timeout_secs), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::watch(const std::stop_token& stop) {
  const std::optional<double> stalled_secs = wait_for_stall(timeout_secs_, stop);
  if (!stalled_secs) return;
  // The log or the disk may be what is stuck, so the report and the save have a timeout too.
  const std::jthread reporter([&] { report_and_rescue(*stalled_secs); });
  wait_for_stall(timeout_secs_, std::stop_token());
  exit_stalled();
}

void Watchdog::report_and_rescue(double stalled_secs) {
  const std::scoped_lock lock(rescue_mutex_);
  write_log(LogLevel::kError,
            fmt::format("stalled: there was no progress for {:.0f} s. The threads are at:\n  {}\n"
                        "Check the storage or the device named there. If it is only slow, raise "
                        "--stall_timeout_secs",
                        stalled_secs, join(describe_activities(), "\n  ")));
  try {
    if (rescue_) rescue_();
  } catch (const std::exception& error) {
    log_warning("Nothing more was saved: {}", error.what());
  }
  const std::scoped_lock ending_lock(ending_mutex);
  if (ending) ending();
  exit_stalled();
}

Watchdog::Rescue::Rescue(Watchdog& watchdog, std::function<void()> save) : watchdog_(watchdog) {
  const std::scoped_lock lock(watchdog_.rescue_mutex_);
  watchdog_.rescue_ = std::move(save);
}

Watchdog::Rescue::~Rescue() {
  const std::scoped_lock lock(watchdog_.rescue_mutex_);
  watchdog_.rescue_ = nullptr;
}

Watchdog::Ending::Ending(std::function<void()> end) {
  const std::scoped_lock lock(ending_mutex);
  ending = std::move(end);
}

Watchdog::Ending::~Ending() {
  const std::scoped_lock lock(ending_mutex);
  ending = nullptr;
}

}  // namespace tic
