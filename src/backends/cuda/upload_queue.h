#pragma once

#include <array>
#include <memory>

#include "backends/cuda/watched_stream.h"
#include "runtime/device.h"

namespace tic::cuda {

// Double-buffered uploads, which overlap the previous step. The inputs are copied on a side stream
// into a spare buffer on the GPU, from which the kernels' stream copies them into place.
class UploadQueue {
 public:
  UploadQueue(std::shared_ptr<WatchedStream> stream, Tensors to);

  // Blocks only if the upload before last is unfinished, which bounds how far the host runs ahead.
  void operator()(const Tensors& on_host);

 private:
  struct Slot {
    Buffer pinned;
    Buffer on_gpu;
    cudaEvent_t uploaded;
    cudaEvent_t unpacked;
  };

  std::shared_ptr<WatchedStream> stream_;
  cudaStream_t copy_stream_;
  Tensors to_;
  std::vector<size_t> offsets_;
  size_t bytes_ = 0;
  std::array<Slot, Device::kUploadsInFlight> slots_{};
  size_t uploads_ = 0;
};

}  // namespace tic::cuda
