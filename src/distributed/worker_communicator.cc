#include "distributed/worker_communicator.h"

#include <algorithm>
#include <utility>

#include "base/stopwatch.h"
#include "distributed/thread_communicator.h"

namespace tic {
namespace {

// A hierarchical all-reduce: a worker's clones reduce locally, and the first of them, the leader,
// reduces with the other workers.
class WorkerCommunicator : public Communicator {
 public:
  WorkerCommunicator(const Cluster& cluster, std::unique_ptr<Communicator> local)
      : cluster_(cluster), local_(std::move(local)) {}

  std::string description() const override { return "MPI"; }
  int rank() const override { return cluster_.rank() * local_->size() + local_->rank(); }
  int size() const override { return cluster_.size() * local_->size(); }
  bool overlaps() const override { return true; }

  void all_reduce(const Tensor& tensor) override {
    const Stopwatch time;
    local_->all_reduce(tensor);
    local_->finish();
    AllReduce& pending = pending_.emplace_back(AllReduce{.tensor = tensor});
    if (is_leader()) {
      pending.result = buffer_for(pending_.size() - 1, tensor.type());
      pending.ticket = cluster_.start_all_reduce(tensor, pending.result);
    }
    seconds_waited_ += time.seconds();
  }

  void finish() override {
    const Stopwatch time;
    for (const AllReduce& pending : std::exchange(pending_, {})) {
      if (is_leader()) {
        cluster_.wait(pending.ticket);
        std::ranges::copy(pending.result.values<float>(), pending.tensor.values<float>().begin());
      }
      local_->broadcast(pending.tensor);
    }
    seconds_waited_ += time.seconds();
  }

  void broadcast(const Tensor& tensor) override {
    if (is_leader()) cluster_.broadcast({tensor.data(), tensor.type().bytes()});
    local_->broadcast(tensor);
  }

  double seconds_waited() override { return seconds_waited_; }

  // The other workers end once this worker has reported its error.
  void abort() override { local_->abort(); }

 private:
  struct AllReduce {
    Tensor tensor;
    Tensor result;  // Only the leader has a result and a ticket.
    int64_t ticket = 0;
  };

  bool is_leader() const { return local_->rank() == 0; }

  // Every step starts the same all-reduces, so only the first step allocates.
  Tensor buffer_for(size_t index, const TensorType& type) {
    if (index == buffers_.size()) buffers_.push_back(Tensor::zeros(type));
    if (buffers_[index].type().bytes() < type.bytes()) buffers_[index] = Tensor::zeros(type);
    return buffers_[index].view(0, type);
  }

  const Cluster& cluster_;
  std::unique_ptr<Communicator> local_;
  std::vector<AllReduce> pending_;
  Tensors buffers_;
  double seconds_waited_ = 0;
};

}  // namespace

std::vector<std::unique_ptr<Communicator>> make_worker_communicators(const Cluster& cluster,
                                                                     int clones) {
  auto communicators = make_thread_communicators(clones);
  if (cluster.size() == 1) return communicators;
  for (auto& communicator : communicators) {
    communicator = std::make_unique<WorkerCommunicator>(cluster, std::move(communicator));
  }
  return communicators;
}

}  // namespace tic
