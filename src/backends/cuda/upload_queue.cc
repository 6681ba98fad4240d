#include "backends/cuda/upload_queue.h"

#include <cstring>
#include <utility>

#include "backends/cuda/context.h"

namespace tic::cuda {
namespace {

bool is_pinned(const Tensor& on_host) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, on_host.data()));
  return attributes.type == cudaMemoryTypeHost;
}

}  // namespace

UploadQueue::UploadQueue(std::shared_ptr<WatchedStream> stream, Tensors to)
    : stream_(std::move(stream)), copy_stream_(stream_->new_side_stream()), to_(std::move(to)) {
  for (const Tensor& tensor : to_) {
    offsets_.push_back(bytes_);
    bytes_ += align_up(tensor.type().bytes());
  }
  for (Slot& slot : slots_) {
    // The events come after the zeroing of the buffer.
    slot = {allocate_pinned(stream_, bytes_), allocate_on(stream_, bytes_), stream_->new_event(),
            stream_->new_event()};
  }
}

// Neighbours in the slot's pinned buffer go in one copy.
void UploadQueue::copy_to_gpu(Slot& slot, const Tensors& on_host) {
  const auto copy = [&](const std::byte* from, size_t offset, size_t bytes) {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(slot.on_gpu.get() + offset, from, bytes, cudaMemcpyHostToDevice,
                          copy_stream_));
  };
  slot.sources.clear();
  size_t sent = 0;
  for (size_t k = 0; k < to_.size(); ++k) {
    ensure(on_host.at(k).type() == to_[k].type(), "an upload keeps the type and shape");
    const size_t bytes = to_[k].type().bytes();
    if (!is_pinned(on_host[k])) {
      std::memcpy(slot.pinned.get() + offsets_[k], on_host[k].data(), bytes);
      continue;
    }
    copy(slot.pinned.get() + sent, sent, offsets_[k] - sent);
    copy(slot.sources.emplace_back(on_host[k]).data(), offsets_[k], bytes);
    sent = offsets_[k] + align_up(bytes);
  }
  copy(slot.pinned.get() + sent, sent, bytes_ - sent);
}

void UploadQueue::operator()(const Tensors& on_host) {
  Slot& slot = slots_[uploads_++ % slots_.size()];
  stream_->synchronize(slot.uploaded);
  stream_->stream_wait_event(slot.unpacked, copy_stream_);
  stream_->attempt("an upload", [&] { copy_to_gpu(slot, on_host); });
  stream_->record(slot.uploaded, copy_stream_);

  stream_->stream_wait_event(slot.uploaded, stream_->handle());
  stream_->attempt("an upload", [&] {
    for (size_t k = 0; k < to_.size(); ++k) {
      check(cudaMemcpyAsync(to_[k].data(), slot.on_gpu.get() + offsets_[k], to_[k].type().bytes(),
                            cudaMemcpyDeviceToDevice, stream_->handle()));
    }
  });
  stream_->record(slot.unpacked);
}

}  // namespace tic::cuda
