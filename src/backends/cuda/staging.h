#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "backends/cuda/watched_stream.h"
#include "base/tensor.h"

namespace tic::cuda {

// Copies between the host and a GPU, through two pinned buffers: the host fills one while the GPU
// empties the other.
class Staging {
 public:
  explicit Staging(const std::shared_ptr<WatchedStream>& stream);

  // Both are done with the host's memory on return.
  void upload(std::span<const std::byte> from, std::byte* to);
  void download(const std::byte* from, std::span<std::byte> to);

 private:
  struct Half {
    std::byte* start;
    cudaEvent_t emptied;
  };

  // At most `bytes` of pinned memory that no copy is using.
  std::span<std::byte> reserve(size_t bytes);

  WatchedStream& stream_;
  Buffer pinned_;                 // It keeps the stream alive.
  std::array<Half, 2> halves_{};  // The first is being filled.
  size_t used_ = 0;
};

}  // namespace tic::cuda
