#pragma once

#include <array>
#include <memory>

#include "backends/cuda/watched_stream.h"
#include "runtime/device.h"

namespace tic::cuda {

// Double-buffered uploads, which overlap the previous step. The inputs are copied on a side stream
// into a spare buffer on the GPU, from which the kernels' stream copies them into place. An input
// that is not in pinned memory is first copied there.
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
    Tensors sources{};  // Held, so that their memory is not reused while it is being read.
  };

  void copy_to_gpu(Slot& slot, const Tensors& on_host);

  std::shared_ptr<WatchedStream> stream_;
  cudaStream_t copy_stream_;
  Tensors to_;
  std::vector<size_t> offsets_;
  size_t bytes_ = 0;
  std::array<Slot, Device::kUploadsInFlight> slots_{};
  size_t uploads_ = 0;
};

}  // namespace tic::cuda
