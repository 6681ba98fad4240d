#include "data/pipeline/batch_pool.h"

#include <mutex>
#include <utility>
#include <vector>

namespace tic {

struct BatchPool::Spares {
  std::mutex mutex;
  std::vector<Buffer> buffers;

  // Null if there is none.
  Buffer pop() {
    const std::scoped_lock lock(mutex);
    if (buffers.empty()) return nullptr;
    Buffer buffer = std::move(buffers.back());
    buffers.pop_back();
    return buffer;
  }

  void push(Buffer buffer) {
    const std::scoped_lock lock(mutex);
    buffers.push_back(std::move(buffer));
  }
};

BatchPool::BatchPool(TensorType images, size_t heads)
    : images_(std::move(images)), heads_(heads), spares_(std::make_shared<Spares>()) {}

Batch BatchPool::take() {
  const int64_t rows = images_.shape[0];
  Types types = {images_, jitter_type(rows), {DType::kInt64, {rows}}};
  types.insert(types.end(), heads_, {DType::kInt32, {rows}});
  size_t bytes = 0;
  for (const TensorType& type : types) bytes += align_up(type.bytes());

  const Buffer buffer = take_buffer(bytes);
  Tensors parts;
  std::byte* start = buffer.get();
  for (const TensorType& type : types) {
    parts.emplace_back(type, Buffer(buffer, start));
    start += align_up(type.bytes());
  }
  return {.images = parts[0],
          .jitter = parts[1],
          .labels = parts[3],
          .keys = parts[2],
          .other_labels = {parts.begin() + 4, parts.end()}};
}

Buffer BatchPool::take_buffer(size_t bytes) {
  Buffer memory = spares_->pop();
  if (memory == nullptr) memory = allocate_on_host(bytes);
  return {memory.get(), [memory, spares = spares_](std::byte*) { spares->push(memory); }};
}

}  // namespace tic
