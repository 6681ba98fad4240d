#include "backends/cuda/pinned_download.h"

#include <utility>

#include "backends/cuda/context.h"

namespace tic::cuda {

PinnedDownload::PinnedDownload(std::shared_ptr<WatchedStream> stream, Tensors from)
    : stream_(std::move(stream)), from_(std::move(from)), copied_(stream_->new_event()) {
  for (const Tensor& tensor : from_) {
    pinned_.emplace_back(tensor.type(), allocate_pinned(stream_, tensor.type().bytes()));
  }
}

void PinnedDownload::start() {
  stream_->attempt(stream_->latest(), [&] {
    for (size_t k = 0; k < from_.size(); ++k) {
      check(cudaMemcpyAsync(pinned_[k].data(), from_[k].data(), from_[k].type().bytes(),
                            cudaMemcpyDeviceToHost, stream_->handle()));
    }
  });
  stream_->record(copied_);
}

const Tensors& PinnedDownload::finish() {
  stream_->synchronize(copied_);
  return pinned_;
}

}  // namespace tic::cuda
