#include "backends/cuda/nccl_communicator.h"

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "backends/cuda/errors.h"
#include "backends/cuda/nccl_group.h"

namespace tic::cuda {
namespace {

// Adds up how long a stream is stalled at certain waits, with CUDA events. It never blocks the
// host.
class WaitTimer {
 public:
  explicit WaitTimer(std::shared_ptr<WatchedStream> stream) : stream_(std::move(stream)) {
    for (Wait& wait : waits_) {
      wait = {stream_->new_event(cudaEventDefault), stream_->new_event(cudaEventDefault)};
    }
  }

  void time(const std::function<void()>& queue_wait) {
    if (queued_ - counted_ == kEventRingSize) return queue_wait();
    const Wait& wait = waits_[queued_++ % kEventRingSize];
    stream_->record(wait.start);
    queue_wait();
    stream_->record(wait.end);
  }

  // Of the waits that the stream has passed. A GPU that has failed has passed none, and the next
  // wait for it reports the failure.
  double seconds() {
    stream_->attempt(stream_->latest(), [&] {
      for (; counted_ < queued_; ++counted_) {
        const Wait& wait = waits_[counted_ % kEventRingSize];
        if (cudaEventQuery(wait.end) != cudaSuccess) break;
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, wait.start, wait.end));
        seconds_ += milliseconds / 1000;
      }
    });
    return seconds_;
  }

 private:
  // More than the number of steps that the host can be ahead. Further waits would go uncounted.
  static constexpr int kEventRingSize = 16;

  struct Wait {
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
  };

  std::shared_ptr<WatchedStream> stream_;
  std::array<Wait, kEventRingSize> waits_;
  int64_t queued_ = 0;
  int64_t counted_ = 0;
  double seconds_ = 0;
};

class NcclCommunicator : public Communicator {
 public:
  NcclCommunicator(std::shared_ptr<NcclGroup> group, int rank, const LinkPlace& place,
                   const std::shared_ptr<WatchedStream>& stream)
      : group_(std::move(group)), rank_(rank), place_(place) {
    if (place.workers > 1) waits_.emplace(stream);
  }

  std::string description() const override { return "NCCL"; }
  int rank() const override { return place_.worker * group_->size() + rank_; }
  int size() const override { return place_.workers * group_->size(); }

  void all_reduce(const Tensor& tensor) override {
    group_->submit(rank_, "the all-reduce", [&](ncclComm_t comm, cudaStream_t stream) {
      return ncclAllReduce(tensor.data(), tensor.data(), tensor.type().elements(), ncclFloat,
                           ncclSum, comm, stream);
    });
  }

  void finish() override {
    const auto make_kernels_wait = [&] { group_->finish(rank_); };
    waits_ ? waits_->time(make_kernels_wait) : make_kernels_wait();
  }

  double seconds_waited() override { return waits_ ? waits_->seconds() : 0; }
  bool overlaps() const override { return true; }

  void broadcast(const Tensor& tensor) override {
    group_->submit(rank_, "the broadcast", [&](ncclComm_t comm, cudaStream_t stream) {
      return ncclBroadcast(tensor.data(), tensor.data(), tensor.type().elements(), ncclFloat,
                           /*root=*/0, comm, stream);
    });
    group_->finish(rank_);
  }

  void abort() override { group_->abort(); }

 private:
  std::shared_ptr<NcclGroup> group_;
  int rank_;  // Within the group.
  LinkPlace place_;
  std::optional<WaitTimer> waits_;
};

}  // namespace

std::string new_nccl_id() { return NcclGroup::new_id(); }

std::vector<std::unique_ptr<Communicator>> make_nccl_communicators(
    const std::vector<std::shared_ptr<WatchedStream>>& streams, const LinkPlace& place) {
  const auto group = std::make_shared<NcclGroup>(streams);
  group->connect(place);
  std::vector<std::unique_ptr<Communicator>> communicators;
  for (int rank = 0; rank < group->size(); ++rank) {
    streams[rank]->set_peers(group);
    communicators.push_back(std::make_unique<NcclCommunicator>(group, rank, place, streams[rank]));
  }
  return communicators;
}

}  // namespace tic::cuda
