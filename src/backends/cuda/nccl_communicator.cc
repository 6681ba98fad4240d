#include "backends/cuda/nccl_communicator.h"

#include <utility>

#include "backends/cuda/nccl_group.h"

namespace tic::cuda {
namespace {

class NcclCommunicator : public Communicator {
 public:
  NcclCommunicator(std::shared_ptr<NcclGroup> group, int rank)
      : group_(std::move(group)), rank_(rank) {}

  std::string description() const override { return "NCCL"; }
  int rank() const override { return rank_; }
  int size() const override { return group_->size(); }

  void all_reduce(const Tensor& tensor) override {
    group_->submit(rank_, "the all-reduce", [&](ncclComm_t comm, cudaStream_t stream) {
      return ncclAllReduce(tensor.data(), tensor.data(), tensor.type().elements(), ncclFloat,
                           ncclSum, comm, stream);
    });
  }

  void finish() override { group_->finish(rank_); }
  bool overlaps() const override { return true; }

  void broadcast(const Tensor& tensor) override {
    group_->submit(rank_, "the broadcast", [&](ncclComm_t comm, cudaStream_t stream) {
      return ncclBroadcast(tensor.data(), tensor.data(), tensor.type().elements(), ncclFloat,
                           /*root=*/0, comm, stream);
    });
    finish();
  }

  void abort() override { group_->abort(); }

 private:
  std::shared_ptr<NcclGroup> group_;
  int rank_;
};

}  // namespace

std::vector<std::unique_ptr<Communicator>> make_nccl_communicators(
    const std::vector<std::shared_ptr<WatchedStream>>& streams) {
  const auto group = std::make_shared<NcclGroup>(streams);
  group->connect();
  std::vector<std::unique_ptr<Communicator>> communicators;
  for (int rank = 0; rank < group->size(); ++rank) {
    streams[rank]->set_peers(group);
    communicators.push_back(std::make_unique<NcclCommunicator>(group, rank));
  }
  return communicators;
}

}  // namespace tic::cuda
