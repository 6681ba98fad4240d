#include "distributed/staged_communicator.h"

#include <utility>

#include "distributed/worker_communicator.h"

namespace tic {
namespace {

class StagedCommunicator : public Communicator {
 public:
  StagedCommunicator(Device& device, std::unique_ptr<Communicator> on_host)
      : device_(device), on_host_(std::move(on_host)) {}

  std::string description() const override { return "host memory"; }
  int rank() const override { return on_host_->rank(); }
  int size() const override { return on_host_->size(); }
  void all_reduce(const Tensor& tensor) override { stage(tensor, &Communicator::all_reduce); }
  void broadcast(const Tensor& tensor) override { stage(tensor, &Communicator::broadcast); }
  double seconds_waited() override { return on_host_->seconds_waited(); }
  void abort() override { on_host_->abort(); }

 private:
  void stage(const Tensor& tensor, void (Communicator::*collective)(const Tensor&)) {
    if (size() == 1) return;
    if (staging_.type().bytes() < tensor.type().bytes()) staging_ = Tensor::zeros(tensor.type());
    const Tensor copy = staging_.view(0, tensor.type());
    device_.download(tensor, copy);
    (*on_host_.*collective)(copy);
    on_host_->finish();
    device_.upload(copy, tensor);
  }

  Device& device_;
  std::unique_ptr<Communicator> on_host_;
  Tensor staging_ = Tensor::scalar(0.0F);  // As large as the largest tensor so far.
};

}  // namespace

std::vector<std::unique_ptr<Communicator>> make_staged_communicators(
    const std::vector<Device*>& devices, const Cluster& cluster) {
  auto communicators = make_worker_communicators(cluster, static_cast<int>(devices.size()));
  for (size_t k = 0; k < devices.size(); ++k) {
    communicators[k] =
        std::make_unique<StagedCommunicator>(*devices[k], std::move(communicators[k]));
  }
  return communicators;
}

}  // namespace tic
