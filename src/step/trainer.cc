#include "step/trainer.h"

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>

#include "base/process/activity.h"
#include "base/text.h"
#include "step/step_graphs.h"

namespace tic {
namespace {

// Each part has a record of its own. A part that became non-finite later got that from another, so
// only the earliest count.
formulas::StepRecord whole_record(const std::vector<formulas::StepRecord>& parts) {
  formulas::StepRecord whole{
      .faulty_steps =
          std::ranges::max(parts, {}, &formulas::StepRecord::faulty_steps).faulty_steps};
  for (const formulas::StepRecord& part : parts) {
    if (part.faulty_steps != whole.faulty_steps) continue;
    whole.loss += part.loss;
    whole.penalty += part.penalty;
  }
  return whole;
}

LossParts whole_loss(const std::vector<LossParts>& parts) {
  LossParts whole;
  for (const LossParts& part : parts) {
    whole.mean_of_clones += part.mean_of_clones;
    whole.heads.resize(std::max(whole.heads.size(), part.heads.size()));
    for (size_t head = 0; head < part.heads.size(); ++head) whole.heads[head] += part.heads[head];
  }
  return whole;
}

}  // namespace

template <typename Ask>
auto Trainer::ask_first(const Ask& ask) {
  std::vector<std::invoke_result_t<Ask, Clone&>> answers(devices_);
  team_.run([&](int k) {
    if (k < devices_) answers[k] = std::invoke(ask, *clones_[k]);
  });
  return answers;
}

Trainer::Trainer(StepSettings settings, std::vector<CloneSite> sites)
    : sites_(std::move(sites)),
      devices_(settings.placement.devices),
      micro_batches_(settings.options.micro_batches),
      images_type_(input_type(settings.spec)),
      clones_(sites_.size() * devices_),
      team_(static_cast<int>(clones_.size()), [this] { abort(); }) {
  settings.spec.image_type = image_type_of(sites_[0].device->precision());
  const int all_clones = sites_[0].communicator->size();

  // On the first clone's threads, which are to run the kernels.
  std::vector<std::vector<PreparedGraph>> graphs(clones_.size());
  team_.run([&](int k) {
    const auto [clone, part] = part_of_thread(k);
    name_this_thread(
        fmt::format("clone {}{}", clone, part > 0 ? fmt::format(", device {}", part) : ""));
    if (clone != 0) return;
    const auto workload = [&](int batch_size) {
      StepSettings resized = settings;
      resized.spec.batch_size = batch_size;
      return clone_workload(resized, all_clones, k);
    };
    graphs[k] = prepare_if_it_fits(workload, settings.spec.batch_size, devices_of(sites_, k));
    if (sites_[0].communicator->rank() != 0) graphs[k].clear();  // The graphs are rank 0's.
  });

  if (devices_ > 1) {
    edges_ = clipping_graph(settings).edges;
    std::ranges::copy(gradient_graph(settings, /*rank=*/0, all_clones).edges,
                      std::back_inserter(edges_));
  }
  rendezvous_.emplace(edges_, sites_);
  team_.run([&](int k) {
    const ClonePart where = part_of_thread(k);
    const CloneSite& site = sites_[where.clone].part(where.part);
    site.device->make_current();
    clones_[k] = std::make_unique<Clone>(settings, site, where, *rendezvous_, std::move(graphs[k]));
  });
}

void Trainer::abort() {
  for (int part = 0; part < devices_; ++part) sites_[0].part(part).communicator->abort();
  if (rendezvous_) rendezvous_->abort();
}

std::map<std::string, TensorType> Trainer::stored_types() const {
  std::map<std::string, TensorType> types;
  for (int part = 0; part < devices_; ++part) {
    for (const auto& [name, tensor] : clones_[part]->stored_tensors()) types[name] = tensor.type();
  }
  return types;
}

std::vector<std::string> Trainer::placement() const {
  std::vector<std::string> lines;
  for (int k = 0; k < clones_.size(); ++k) {
    for (const std::string& line : clones_[k]->placement()) {
      lines.push_back(fmt::format("clone_{}/{}", part_of_thread(k).clone, line));
    }
  }
  size_t bytes = 0;
  for (const auto& [from, to, type] : edges_) {
    lines.push_back(fmt::format("transfer/{}: from device {} to {}, {}", to_string(type), from, to,
                                format_bytes(type.bytes())));
    bytes += type.bytes();
  }
  if (devices_ > 1) {
    lines.push_back(
        fmt::format("transfer: {} bytes ({}) cross between a clone's devices in each step",
                    with_commas(bytes), format_bytes(bytes)));
  }
  return lines;
}

// Part by part, for the reason given at Clone::finish_all_reduces.
void Trainer::load(const NamedTensors& on_host) {
  downloaded_.reset();
  for (int part = 0; part < devices_; ++part) {
    team_.run([&](int k) {
      if (part_of_thread(k).part == part) clones_[k]->load(on_host);
    });
  }
}

NamedTensors Trainer::download() {
  if (downloaded_) return *downloaded_;
  NamedTensors all;
  for (NamedTensors& part : ask_first(&Clone::download)) all.merge(part);
  return downloaded_.emplace(std::move(all));
}

void Trainer::start_step(std::span<const Batch> batches, int64_t step, double learning_rate) {
  start_step(batches, step, learning_rate, nullptr);
}

void Trainer::start_step(std::span<const Batch> batches, int64_t step, double learning_rate,
                         KernelTimer* timer) {
  ensure(batches.size() == sites_.size() * micro_batches_, "each clone gets all its micro-batches");
  downloaded_.reset();
  const Activity activity("waiting for the clones");
  // Backwards, so that the first batch moves the statistics, however many clones share the rest.
  for (int index = micro_batches_ - 1; index >= 0; --index) {
    const MicroBatch micro_batch{step, static_cast<float>(learning_rate), /*is_last=*/index == 0};
    const std::span<const Batch> own = batches.subspan(index * sites_.size());
    team_.run([&](int k) {
      if (k == 0 && timer != nullptr) timer->start();
      clones_[k]->start_micro_batch(own[part_of_thread(k).clone], micro_batch,
                                    k == 0 ? timer : nullptr);
    });
  }
}

void Trainer::on_each_clone(const std::function<void(int clone, Device&)>& job) {
  team_.run([&](int k) {
    const auto [clone, part] = part_of_thread(k);
    if (part == 0) job(clone, *sites_[clone].device);
  });
}

std::vector<KernelTime> Trainer::train_and_time_kernels(std::span<const Batch> batches,
                                                        int64_t step, double learning_rate) {
  // In a job of its own, since no GPU may allocate while another waits in a collective.
  std::optional<KernelTimer> timer;
  team_.run([&](int k) {
    if (k == 0) timer.emplace(*sites_[0].device);
  });
  start_step(batches, step, learning_rate, &*timer);
  return timer->times();
}

bool Trainer::is_busy() { return sites_[0].device->is_busy(); }

Tensors Trainer::pinned_images(int batches) {
  const size_t stride = align_up(images_type_.bytes());
  const TensorType all{DType::kUint8, {static_cast<int64_t>(batches * stride)}};
  const Buffer buffer = sites_[0].device->allocate_pinned(all.bytes());
  if (buffer == nullptr) return {};
  const Tensor& memory = pinned_.emplace_back(all, buffer);
  Tensors images;
  images.reserve(batches);
  for (int k = 0; k < batches; ++k) images.push_back(memory.view(k * stride, images_type_));
  return images;
}

int Trainer::batches_in_use() const {
  return static_cast<int>(sites_.size()) * (micro_batches_ + Device::kUploadsInFlight);
}

void Trainer::request_result() {
  team_.run([&](int k) {
    if (k < devices_) clones_[k]->request_result();
  });
}

StepResult Trainer::requested_result() {
  std::vector<formulas::StepRecord> records;
  std::vector<LossParts> loss_parts;
  for (StepResult& part : ask_first(&Clone::requested_result)) {
    records.push_back(part.record);
    loss_parts.push_back(std::move(part.loss_parts));
  }
  return {whole_record(records), whole_loss(loss_parts)};
}

formulas::StepRecord Trainer::record() { return whole_record(ask_first(&Clone::record)); }

Peaks Trainer::peaks() {
  const float faulty_steps = record().faulty_steps;
  const auto if_first_to_diverge = [&](const Clone& part) {
    return part.record().faulty_steps == faulty_steps ? part.peaks() : Peaks{};
  };
  Peaks whole;
  for (Peaks& part : ask_first(if_first_to_diverge)) {
    whole.variables.merge(part.variables);
    whole.gradients.merge(part.gradients);
  }
  return whole;
}

LossParts Trainer::loss_parts() { return whole_loss(ask_first(&Clone::loss_parts)); }

NamedTensors Trainer::gradients() {
  NamedTensors all;
  for (NamedTensors& part : ask_first(&Clone::gradients)) all.merge(part);
  return all;
}

}  // namespace tic
