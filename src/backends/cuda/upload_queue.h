#pragma once

#include <array>
#include <memory>

#include "backends/cuda/watched_stream.h"
#include "runtime/device.h"

namespace tic::cuda {

// Brings a step's inputs to a GPU while it still works on the step before. They cross the bus on a
// stream of their own, into a spare buffer, from which the kernels' stream copies them into place.
class UploadQueue {
 public:
  UploadQueue(std::shared_ptr<WatchedStream> stream, Tensors to);

  // It waits only if the delivery before last has not crossed yet, which is what keeps the host
  // from running ever further ahead.
  void operator()(const Tensors& on_host);

 private:
  struct Slot {
    Buffer pinned;
    Buffer on_gpu;
    cudaEvent_t crossed;
    cudaEvent_t unpacked;
  };

  std::shared_ptr<WatchedStream> stream_;
  cudaStream_t bus_;
  Tensors to_;
  std::vector<size_t> offsets_;
  size_t bytes_ = 0;
  std::array<Slot, Device::kUploadsInFlight> slots_{};
  size_t deliveries_ = 0;
};

}  // namespace tic::cuda
