#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "backends/cuda/watched_stream.h"

namespace tic::cuda {

// Adds up how long a stream has stood still at certain waits, on the GPU's own clock. It never
// makes the host wait.
class WaitTimer {
 public:
  explicit WaitTimer(std::shared_ptr<WatchedStream> stream);

  void time(const std::function<void()>& queue_wait);
  double seconds();  // Of the waits that the stream has passed.

 private:
  // More than the steps that the host is ahead. Any beyond that would go uncounted.
  static constexpr int kRemembered = 16;

  struct Wait {
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
  };

  std::shared_ptr<WatchedStream> stream_;
  std::array<Wait, kRemembered> waits_;
  int64_t queued_ = 0;
  int64_t counted_ = 0;
  double seconds_ = 0;
};

}  // namespace tic::cuda
