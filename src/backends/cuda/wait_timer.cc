#include "backends/cuda/wait_timer.h"

#include <utility>

#include "backends/cuda/errors.h"

namespace tic::cuda {

WaitTimer::WaitTimer(std::shared_ptr<WatchedStream> stream) : stream_(std::move(stream)) {
  for (Wait& wait : waits_) {
    wait = {stream_->new_event(cudaEventDefault), stream_->new_event(cudaEventDefault)};
  }
}

void WaitTimer::time(const std::function<void()>& queue_wait) {
  if (queued_ - counted_ == kRemembered) return queue_wait();
  const Wait& wait = waits_[queued_++ % kRemembered];
  stream_->record(wait.start);
  queue_wait();
  stream_->record(wait.end);
}

// A GPU that has failed has passed nothing. The next wait for it reports that.
double WaitTimer::seconds() {
  stream_->attempt(stream_->latest(), [&] {
    for (; counted_ < queued_; ++counted_) {
      const Wait& wait = waits_[counted_ % kRemembered];
      if (cudaEventQuery(wait.end) != cudaSuccess) break;
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, wait.start, wait.end));
      seconds_ += milliseconds / 1000;
    }
  });
  return seconds_;
}

}  // namespace tic::cuda
