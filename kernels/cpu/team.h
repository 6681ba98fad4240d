#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace tic::kernels::cpu {

// Threads that help one owner with its tasks. Unlike OpenMP's, they share a busy machine well: the
// owner never waits for a helper that has no core, but does that helper's task itself, and a thread
// that waits offers its core to others.
class Team {
 public:
  // `size` counts the owner. Each helper calls `set_up` first.
  Team(int size, const std::function<void()>& set_up);

  int size() const { return 1 + static_cast<int>(helpers_.size()); }

  // Calls task(0) to task(count - 1), for a count of at most size(). A task must not throw.
  void run(int count, const std::function<void(int)>& task);

 private:
  // Where one thread waits for what another will do.
  class Waiter {
   public:
    template <typename Condition>
    void wait_until(const Condition& holds);
    void wake();

   private:
    std::atomic<bool> is_asleep_ = false;
    std::mutex mutex_;
    std::condition_variable woken_;
  };

  // Each has its own lines of the cache. It takes the same task number each time, whose data it
  // may still have.
  struct alignas(128) Helper {
    std::atomic<bool> has_task = false;
    Waiter waiter;
    std::jthread thread;
  };

  void help(Helper& helper, int number, const std::stop_token& stop);

  const std::function<void(int)>* task_ = nullptr;
  std::atomic<int> unfinished_ = 0;
  Waiter owner_;
  std::deque<Helper> helpers_;  // Last, so that their threads are joined first.
};

}  // namespace tic::kernels::cpu
