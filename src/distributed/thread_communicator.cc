#include "distributed/thread_communicator.h"

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <span>
#include <utility>

#include "base/process/activity.h"

namespace tic {
namespace {

// The state that the ranks share.
class ThreadGroup {
 public:
  explicit ThreadGroup(int size) : tensors_(size) {}

  int size() const { return static_cast<int>(tensors_.size()); }

  // Runs `work` on all ranks' tensors, between two barriers.
  void run_collective(int rank, const Tensor& tensor,
                      const std::function<void(const std::vector<std::span<float>>&)>& work) {
    tensors_[rank] = tensor.values<float>();
    barrier();
    for (const std::span<float> other : tensors_) {
      ensure(other.size() == tensors_[rank].size(), "all ranks bring tensors of one size");
    }
    work(tensors_);
    barrier();
  }

  void abort() {
    const std::scoped_lock lock(mutex_);
    aborted_ = true;
    changed_.notify_all();
  }

 private:
  void barrier() {
    const Activity activity("waiting for the other clones");
    std::unique_lock lock(mutex_);
    const int64_t generation = arrivals_++ / size();
    const auto all_arrived = [&] { return arrivals_ / size() > generation; };
    if (all_arrived()) changed_.notify_all();
    changed_.wait(lock, [&] { return aborted_ || all_arrived(); });
    if (aborted_) fail("stopped, because another clone failed");
  }

  std::vector<std::span<float>> tensors_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t arrivals_ = 0;
  bool aborted_ = false;
};

// Adds in rank order, so the result does not depend on timing.
void all_reduce_slice(const std::vector<std::span<float>>& tensors, size_t begin, size_t end) {
  constexpr size_t kFitsInCache = 4096;
  for (size_t start = begin; start < end; start += kFitsInCache) {
    const size_t count = std::min(kFitsInCache, end - start);
    float* sum = tensors[0].data() + start;
    for (size_t rank = 1; rank < tensors.size(); ++rank) {
      const float* term = tensors[rank].data() + start;
      for (size_t i = 0; i < count; ++i) sum[i] += term[i];
    }
    for (size_t rank = 1; rank < tensors.size(); ++rank) {
      std::copy_n(sum, count, tensors[rank].data() + start);
    }
  }
}

class ThreadCommunicator : public Communicator {
 public:
  ThreadCommunicator(std::shared_ptr<ThreadGroup> group, int rank)
      : group_(std::move(group)), rank_(rank) {}

  std::string description() const override { return "shared memory"; }
  int rank() const override { return rank_; }
  int size() const override { return group_->size(); }

  // Each rank reduces one slice, and writes the result to every rank.
  void all_reduce(const Tensor& tensor) override {
    group_->run_collective(rank_, tensor, [this](const auto& tensors) {
      const size_t count = tensors[0].size();
      all_reduce_slice(tensors, count * rank_ / size(), count * (rank_ + 1) / size());
    });
  }

  void broadcast(const Tensor& tensor) override {
    group_->run_collective(rank_, tensor, [this](const auto& tensors) {
      if (rank_ != 0) std::ranges::copy(tensors[0], tensors[rank_].begin());
    });
  }

  void abort() override { group_->abort(); }

 private:
  std::shared_ptr<ThreadGroup> group_;
  int rank_;
};

}  // namespace

std::vector<std::unique_ptr<Communicator>> make_thread_communicators(int size) {
  const auto group = std::make_shared<ThreadGroup>(size);
  std::vector<std::unique_ptr<Communicator>> communicators;
  communicators.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    communicators.push_back(std::make_unique<ThreadCommunicator>(group, rank));
  }
  return communicators;
}

}  // namespace tic
