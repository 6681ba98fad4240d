#include "backends/cuda/staging.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/cuda/buffers.h"

namespace tic::cuda {
namespace {

constexpr size_t kHalfBytes = 4 << 20;

}  // namespace

Staging::Staging(const std::shared_ptr<WatchedStream>& stream)
    : stream_(*stream), pinned_(allocate_pinned(stream, 2 * kHalfBytes)) {
  std::byte* start = pinned_.get();
  halves_ = {Half{start, stream_.new_event()}, Half{start + kHalfBytes, stream_.new_event()}};
}

void Staging::upload(std::span<const std::byte> from, std::byte* to) {
  for (size_t done = 0; done < from.size();) {
    const std::span<std::byte> piece = reserve(from.size() - done);
    std::memcpy(piece.data(), &from[done], piece.size());
    stream_.submit("an upload", [&] {
      check(cudaMemcpyAsync(to + done, piece.data(), piece.size(), cudaMemcpyHostToDevice,
                            stream_.handle()));
    });
    done += piece.size();
  }
}

// Not `submit`, so that an asynchronous error that shows here is attributed to the earlier ops.
void Staging::download(const std::byte* from, std::span<std::byte> to) {
  for (size_t done = 0; done < to.size();) {
    const std::span<std::byte> piece = reserve(to.size() - done);
    stream_.attempt(stream_.latest(), [&] {
      check(cudaMemcpyAsync(piece.data(), from + done, piece.size(), cudaMemcpyDeviceToHost,
                            stream_.handle()));
    });
    stream_.synchronize();
    std::memcpy(&to[done], piece.data(), piece.size());
    done += piece.size();
  }
}

std::span<std::byte> Staging::reserve(size_t bytes) {
  if (used_ == kHalfBytes) {
    stream_.record(halves_[0].emptied);
    stream_.synchronize(halves_[1].emptied);
    std::swap(halves_[0], halves_[1]);
    used_ = 0;
  }
  const std::span piece(halves_[0].start + used_, std::min(bytes, kHalfBytes - used_));
  used_ = align_up(used_ + piece.size());
  return piece;
}

}  // namespace tic::cuda
