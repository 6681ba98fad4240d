#include "distributed/worker_communicator.h"

#include <algorithm>
#include <utility>

#include "base/stopwatch.h"
#include "distributed/thread_communicator.h"

namespace tic {
namespace {

// A worker's clones sum among themselves, and the first of them stands for all towards the others.
class WorkerCommunicator : public Communicator {
 public:
  WorkerCommunicator(const Cluster& cluster, std::unique_ptr<Communicator> within)
      : cluster_(cluster), within_(std::move(within)) {}

  std::string description() const override { return "MPI"; }
  int rank() const override { return cluster_.rank() * within_->size() + within_->rank(); }
  int size() const override { return cluster_.size() * within_->size(); }
  bool overlaps() const override { return true; }

  void all_reduce(const Tensor& tensor) override {
    const Stopwatch time;
    within_->all_reduce(tensor);
    within_->finish();
    Sum& sum = started_.emplace_back(Sum{.tensor = tensor});
    if (is_first()) {
      sum.result = room_for(started_.size() - 1, tensor.type());
      sum.ticket = cluster_.start_sum(tensor, sum.result);
    }
    seconds_waited_ += time.seconds();
  }

  void finish() override {
    const Stopwatch time;
    for (const Sum& sum : std::exchange(started_, {})) {
      if (is_first()) {
        cluster_.finish(sum.ticket);
        std::ranges::copy(sum.result.values<float>(), sum.tensor.values<float>().begin());
      }
      within_->broadcast(sum.tensor);
    }
    seconds_waited_ += time.seconds();
  }

  void broadcast(const Tensor& tensor) override {
    if (is_first()) cluster_.broadcast({tensor.data(), tensor.type().bytes()});
    within_->broadcast(tensor);
  }

  double seconds_waited() override { return seconds_waited_; }

  // The other workers are ended once this one's error is known.
  void abort() override { within_->abort(); }

 private:
  struct Sum {
    Tensor tensor;
    Tensor result;  // This and the next are the first clone's alone.
    int64_t ticket = 0;
  };

  bool is_first() const { return within_->rank() == 0; }

  // Every step starts the same sums, so only the first allocates.
  Tensor room_for(size_t index, const TensorType& type) {
    if (index == rooms_.size()) rooms_.push_back(Tensor::zeros(type));
    if (rooms_[index].type().bytes() < type.bytes()) rooms_[index] = Tensor::zeros(type);
    return rooms_[index].view(0, type);
  }

  const Cluster& cluster_;
  std::unique_ptr<Communicator> within_;
  std::vector<Sum> started_;
  Tensors rooms_;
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
