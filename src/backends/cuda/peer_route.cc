#include "backends/cuda/peer_route.h"

#include <utility>

#include "backends/cuda/context.h"

namespace tic::cuda {
namespace {

// Without peer access, the driver stages each copy through host memory.
void allow_peer_access(const WatchedStream& from, const WatchedStream& to) {
  from.attempt("reaching " + to.gpu_name(), [&] {
    int is_peer = 0;
    check(cudaDeviceCanAccessPeer(&is_peer, from.gpu(), to.gpu()));
    if (is_peer == 0) return;
    const cudaError_t status = cudaDeviceEnablePeerAccess(to.gpu(), /*flags=*/0);
    if (status != cudaErrorPeerAccessAlreadyEnabled) check(status);
  });
}

class PeerRoute : public Route {
 public:
  PeerRoute(std::shared_ptr<WatchedStream> from, std::shared_ptr<WatchedStream> to, size_t bytes)
      : from_(std::move(from)),
        to_(std::move(to)),
        bytes_(bytes),
        buffer_(allocate_on(to_, bytes)),
        filled_(from_->new_event()),
        emptied_(to_->new_event()) {
    allow_peer_access(*from_, *to_);
  }

  void send(const Tensor& from) override {
    from_->stream_wait_event(emptied_, from_->handle());
    from_->submit("a transfer to " + to_->gpu_name(), [&] {
      check(cudaMemcpyPeerAsync(buffer_.get(), to_->gpu(), from.data(), from_->gpu(), bytes_,
                                from_->handle()));
    });
    from_->record(filled_);
  }

  void receive(const Tensor& to) override {
    to_->stream_wait_event(filled_, to_->handle());
    to_->submit("a transfer from " + from_->gpu_name(), [&] {
      check(cudaMemcpyAsync(to.data(), buffer_.get(), bytes_, cudaMemcpyDeviceToDevice,
                            to_->handle()));
    });
    to_->record(emptied_);
  }

 private:
  std::shared_ptr<WatchedStream> from_;
  std::shared_ptr<WatchedStream> to_;
  size_t bytes_;
  Buffer buffer_;
  cudaEvent_t filled_;
  cudaEvent_t emptied_;
};

}  // namespace

std::unique_ptr<Route> make_peer_route(std::shared_ptr<WatchedStream> from,
                                       std::shared_ptr<WatchedStream> to, size_t bytes) {
  return std::make_unique<PeerRoute>(std::move(from), std::move(to), bytes);
}

}  // namespace tic::cuda
