#include "backends/cuda/upload_queue.h"

#include <cstring>
#include <utility>

#include "backends/cuda/context.h"

namespace tic::cuda {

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

void UploadQueue::operator()(const Tensors& on_host) {
  const Slot& slot = slots_[uploads_++ % slots_.size()];
  stream_->synchronize(slot.uploaded);
  for (size_t k = 0; k < to_.size(); ++k) {
    ensure(on_host.at(k).type() == to_[k].type(), "an upload keeps the type and shape");
    std::memcpy(slot.pinned.get() + offsets_[k], on_host[k].data(), to_[k].type().bytes());
  }

  stream_->stream_wait_event(slot.unpacked, copy_stream_);
  stream_->attempt("an upload", [&] {
    check(cudaMemcpyAsync(slot.on_gpu.get(), slot.pinned.get(), bytes_, cudaMemcpyHostToDevice,
                          copy_stream_));
  });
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
