#include "training/trainer.h"

#include <type_traits>
#include <utility>

#include "base/activity.h"
#include "runtime/prepared_graph.h"

namespace tic {

template <typename Ask>
auto Trainer::ask_first(const Ask& ask) {
  std::invoke_result_t<Ask, Clone&> answer{};
  team_.run([&](int k) {
    if (k == 0) answer = std::invoke(ask, *clones_[0]);
  });
  return answer;
}

Trainer::Trainer(StepSettings settings, std::vector<CloneSite> sites)
    : sites_(std::move(sites)),
      clones_(sites_.size()),
      team_(static_cast<int>(sites_.size()), [this] { sites_[0].communicator->abort(); }) {
  settings.classifier.image_type = image_type_of(sites_[0].device->precision());
  const auto workload = [&](int batch_size) {
    StepSettings resized = settings;
    resized.classifier.batch_size = batch_size;
    return clone_workload(resized, sites_[0].communicator->size());
  };
  // On the first clone's thread, which is to run the kernels.
  std::vector<PreparedGraph> first_graphs;
  team_.run([&](int k) {
    name_this_thread(fmt::format("clone {}", k));
    if (k != 0) return;
    first_graphs = prepare_if_it_fits(workload, settings.classifier.batch_size, devices_of(sites_));
  });

  team_.run([&](int k) {
    sites_[k].device->make_current();
    // The workload is rank 0's, which only one of several workers has.
    clones_[k] = sites_[k].communicator->rank() == 0
                     ? std::make_unique<Clone>(settings, sites_[k], std::move(first_graphs))
                     : std::make_unique<Clone>(settings, sites_[k]);
  });
}

std::map<std::string, TensorType> Trainer::stored_types() const {
  std::map<std::string, TensorType> types;
  for (const auto& [name, tensor] : clones_[0]->stored_tensors()) types[name] = tensor.type();
  return types;
}

std::vector<std::string> Trainer::placement() const {
  std::vector<std::string> lines;
  for (size_t k = 0; k < clones_.size(); ++k) {
    for (const std::string& line : clones_[k]->placement()) {
      lines.push_back(fmt::format("clone_{}/{}", k, line));
    }
  }
  return lines;
}

void Trainer::load(const NamedTensors& on_host) {
  downloaded_.reset();
  team_.run([&](int k) { clones_[k]->load(on_host); });
}

NamedTensors Trainer::download() {
  if (!downloaded_) downloaded_ = ask_first(&Clone::download);
  return *downloaded_;
}

void Trainer::start_step(std::span<const Batch> batches, int64_t step, double learning_rate) {
  ensure(batches.size() == clones_.size(), "each clone gets a batch");
  downloaded_.reset();
  const Activity activity("waiting for the clones");
  team_.run(
      [&](int k) { clones_[k]->start_step(batches[k], step, static_cast<float>(learning_rate)); });
}

std::vector<KernelTime> Trainer::train_and_time_kernels(std::span<const Batch> batches,
                                                        int64_t step, double learning_rate) {
  ensure(batches.size() == clones_.size(), "each clone gets a batch");
  downloaded_.reset();
  // In a job of its own, since no GPU may allocate while another waits in a collective.
  std::optional<KernelTimer> timer;
  team_.run([&](int k) {
    if (k == 0) timer.emplace(*sites_[0].device);
  });
  team_.run([&](int k) {
    if (k == 0) timer->start();
    clones_[k]->start_step(batches[k], step, static_cast<float>(learning_rate),
                           k == 0 ? &*timer : nullptr);
  });
  return timer->laps();
}

bool Trainer::is_busy() { return sites_[0].device->is_busy(); }

formulas::StepRecord Trainer::record() { return ask_first(&Clone::record); }
Peaks Trainer::peaks() { return ask_first(&Clone::peaks); }
LossParts Trainer::loss_parts() { return ask_first(&Clone::loss_parts); }

}  // namespace tic
