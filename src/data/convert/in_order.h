#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "base/process/thread_team.h"

namespace tic {

// Calls make(i) for i from 0 to count - 1 on several threads, and take(i, its result) on one more,
// in order. Only a few results wait at a time. An exception stops all threads, and is rethrown.
template <typename Make, typename Take>
void parallel_map_in_order(int64_t count, int threads, const Make& make, const Take& take) {
  constexpr int kWaitingPerThread = 8;
  std::vector<std::optional<decltype(make(count))>> ring(kWaitingPerThread * threads);
  std::mutex mutex;
  std::condition_variable made;
  std::condition_variable room_freed;
  int64_t begun = 0;
  int64_t taken = 0;
  bool has_failed = false;

  const auto make_some = [&] {
    std::unique_lock lock(mutex);
    while (begun < count) {
      const int64_t i = begun++;
      room_freed.wait(lock, [&] { return has_failed || i < taken + std::ssize(ring); });
      if (has_failed) return;
      lock.unlock();
      auto result = make(i);
      lock.lock();
      ring[i % ring.size()] = std::move(result);
      if (i == taken) made.notify_one();
    }
  };
  const auto take_all = [&] {
    for (int64_t i = 0; i < count; ++i) {
      std::unique_lock lock(mutex);
      auto& slot = ring[i % ring.size()];
      made.wait(lock, [&] { return has_failed || slot.has_value(); });
      if (has_failed) return;
      auto result = *std::exchange(slot, std::nullopt);
      ++taken;
      lock.unlock();
      room_freed.notify_all();
      take(i, std::move(result));
    }
  };
  ThreadTeam team(threads + 1, [&] {
    const std::scoped_lock lock(mutex);
    has_failed = true;
    made.notify_all();
    room_freed.notify_all();
  });
  team.run([&](int member) { member == 0 ? take_all() : make_some(); });
}

}  // namespace tic
