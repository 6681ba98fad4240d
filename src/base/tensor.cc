#include "base/tensor.h"

#include <cstdlib>
#include <cstring>

namespace tic {

Buffer allocate_on_host(size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, kAlignment, std::max<size_t>(bytes, 1)) != 0) {
    fail("cannot allocate {:.1f} GiB of memory. Lower --batch_size or the image size",
         static_cast<double>(bytes) / (1 << 30));
  }
  return {static_cast<std::byte*>(memory), [](std::byte* start) { std::free(start); }};
}

Tensor Tensor::zeros(TensorType type) {
  Buffer buffer = allocate_on_host(type.bytes());
  std::memset(buffer.get(), 0, type.bytes());
  return {std::move(type), std::move(buffer)};
}

Tensor Tensor::view(size_t byte_offset, TensorType type) const {
  ensure(byte_offset + type.bytes() <= type_.bytes(), "a view lies inside its tensor");
  return {std::move(type), Buffer(buffer_, data() + byte_offset)};
}

}  // namespace tic
