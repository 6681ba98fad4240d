#include "backends/cuda/buffers.h"

#include <algorithm>

#include "backends/cuda/errors.h"
#include "base/text.h"

namespace tic::cuda {

Buffer allocate_on(const std::shared_ptr<WatchedStream>& stream, size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  Buffer buffer;
  stream->submit("allocating " + format_bytes(bytes), [&] {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      throw LibraryError(reason(status) +
                         ". Lower --batch_size, or stop what else nvidia-smi shows on that GPU");
    }
    check(status);
    buffer = own(stream, static_cast<std::byte*>(memory), cudaFree);
    check(cudaMemsetAsync(memory, 0, bytes, stream->handle()));
  });
  return buffer;
}

Buffer allocate_pinned(const std::shared_ptr<WatchedStream>& stream, size_t bytes) {
  void* memory = nullptr;
  stream->attempt("pinning " + format_bytes(bytes) + " of host memory",
                  [&] { check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable)); });
  return own(stream, static_cast<std::byte*>(memory), cudaFreeHost);
}

}  // namespace tic::cuda
