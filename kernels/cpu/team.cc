#include "kernels/cpu/team.h"

#include <chrono>

namespace tic::kernels::cpu {
namespace {

// Waking a sleeper takes tens of microseconds, which is longer than many kernels do.
constexpr std::chrono::microseconds kTimeAwake{1000};

}  // namespace

template <typename Condition>
void Team::Waiter::wait_until(const Condition& holds) {
  const auto bedtime = std::chrono::steady_clock::now() + kTimeAwake;
  while (std::chrono::steady_clock::now() < bedtime) {
    if (holds()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  is_asleep_ = true;
  woken_.wait(lock, holds);
  is_asleep_ = false;
}

void Team::Waiter::wake() {
  if (!is_asleep_) return;
  const std::scoped_lock lock(mutex_);
  woken_.notify_one();
}

Team::Team(int size, const std::function<void()>& set_up) : helpers_(size - 1) {
  for (int number = 1; Helper & helper : helpers_) {
    helper.thread = std::jthread([this, &helper, set_up, number](const std::stop_token& stop) {
      set_up();
      help(helper, number, stop);
    });
    ++number;
  }
}

void Team::help(Helper& helper, int number, const std::stop_token& stop) {
  std::atomic<bool> is_stopped = false;  // Unlike the token, in one order with the waiter's flag.
  const std::stop_callback on_stop(stop, [&] {
    is_stopped = true;
    helper.waiter.wake();
  });
  while (!is_stopped) {
    helper.waiter.wait_until([&] { return helper.has_task || is_stopped; });
    if (!helper.has_task.exchange(false)) continue;
    (*task_)(number);
    if (--unfinished_ == 0) owner_.wake();
  }
}

void Team::run(int count, const std::function<void(int)>& task) {
  task_ = &task;
  unfinished_ = count - 1;
  for (int number = 1; number < count; ++number) {
    helpers_[number - 1].has_task = true;
    helpers_[number - 1].waiter.wake();
  }
  task(0);
  for (int number = 1; number < count; ++number) {
    std::atomic<bool>& is_untaken = helpers_[number - 1].has_task;
    if (!is_untaken || !is_untaken.exchange(false)) continue;
    task(number);
    --unfinished_;
  }
  owner_.wait_until([this] { return unfinished_ == 0; });
}

}  // namespace tic::kernels::cpu
