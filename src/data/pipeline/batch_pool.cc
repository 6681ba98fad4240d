#include "data/pipeline/batch_pool.h"

#include <mutex>
#include <utility>
#include <vector>

namespace tic {

struct BatchPool::FreeList {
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

BatchPool::BatchPool(TensorType images, const std::vector<TargetInfo>& targets,
                     const Tensors& image_memory)
    : images_type_(std::move(images)),
      free_image_memory_(std::make_shared<FreeList>()),
      free_images_(std::make_shared<FreeList>()),
      free_others_(std::make_shared<FreeList>()) {
  for (const Tensor& memory : image_memory) {
    ensure(memory.type() == images_type_, "the memory for images is of their type");
    free_image_memory_->push({std::make_shared<Tensor>(memory), memory.data()});
  }
  const int64_t rows = images_type_.shape[0];
  types_ = {jitter_type(rows), {DType::kInt64, {rows}}, {DType::kInt64, {rows, 2}}};
  for (const TargetInfo& target : targets) {
    Shape& shape = types_.emplace_back(target.type).shape;
    shape.insert(shape.begin(), rows);
    target_names_.push_back(target.name);
  }
}

Batch BatchPool::take() {
  size_t bytes = 0;
  for (const TensorType& type : types_) bytes += align_up(type.bytes());

  const Buffer buffer = take_buffer(free_others_, bytes);
  Tensors parts;
  std::byte* start = buffer.get();
  for (const TensorType& type : types_) {
    parts.emplace_back(type, Buffer(buffer, start));
    start += align_up(type.bytes());
  }
  Batch batch{.images = {images_type_, take_images()},
              .jitter = parts[0],
              .keys = parts[1],
              .picture_sizes = parts[2]};
  for (size_t k = 3; const std::string& name : target_names_) batch.targets[name] = parts[k++];
  return batch;
}

Buffer BatchPool::take_images() {
  const Buffer given = free_image_memory_->pop();
  if (given != nullptr) return lend(given, free_image_memory_);
  return take_buffer(free_images_, align_up(images_type_.bytes()));
}

Buffer BatchPool::take_buffer(const std::shared_ptr<FreeList>& free_list, size_t bytes) {
  Buffer memory = free_list->pop();
  if (memory == nullptr) memory = allocate_on_host(bytes);
  return lend(memory, free_list);
}

Buffer BatchPool::lend(const Buffer& memory, const std::shared_ptr<FreeList>& free_list) {
  return {memory.get(), [memory, free_list](std::byte*) { free_list->push(memory); }};
}

}  // namespace tic
