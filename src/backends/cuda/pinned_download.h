#pragma once

#include <memory>

#include "backends/cuda/watched_stream.h"
#include "runtime/device.h"

namespace tic::cuda {

// The copies go to the kernels' stream, and an event after them is all that the host waits for.
class PinnedDownload : public DelayedDownload {
 public:
  PinnedDownload(std::shared_ptr<WatchedStream> stream, Tensors from);

  void start() override;
  const Tensors& finish() override;

 private:
  std::shared_ptr<WatchedStream> stream_;
  Tensors from_;
  Tensors pinned_;
  cudaEvent_t copied_;
};

}  // namespace tic::cuda
