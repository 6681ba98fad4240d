#pragma once

#include <vector>

#include "backends/cuda/watched_stream.h"
#include "runtime/streams.h"

namespace tic::cuda {

// Programs' view of a GPU's streams for kernels. Its events are theirs alone, since one that was
// last recorded in a capture cannot be queried, or waited for outside it.
class CudaStreams : public Streams {
 public:
  explicit CudaStreams(WatchedStream& stream) : stream_(stream) {}

  void reserve_events(int count) override {
    while (events_.size() < count) events_.push_back(stream_.new_event());
  }

  void select(int stream) noexcept override { stream_.select(stream); }
  void record(int event) override { stream_.record(events_.at(event)); }
  void wait(int event) override { stream_.submit_wait(events_.at(event)); }

 private:
  WatchedStream& stream_;
  std::vector<cudaEvent_t> events_;
};

}  // namespace tic::cuda
