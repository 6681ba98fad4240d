#include "training/clone.h"

#include <algorithm>
#include <utility>

#include "base/activity.h"
#include "ops/record.h"
#include "runtime/kernel_timer.h"
#include "runtime/prepared_graph.h"
#include "training/loss.h"
#include "training/names.h"
#include "training/step_graphs.h"

namespace tic {
namespace {

// The order of a clone's graphs. Not every clone has the last.
enum GraphIndex { kGradients, kUpdate, kChecking, kAveraging };

bool keeps_averages(const StepSettings& settings, int rank) {
  return settings.options.keeps_averages() && rank == 0;
}

std::vector<Graph> graphs_of(const StepSettings& settings, int rank, int clones) {
  std::vector<Graph> graphs;
  graphs.push_back(gradient_graph(settings, rank, clones));
  graphs.push_back(update_graph(settings));
  graphs.push_back(checking_graph(settings));
  if (keeps_averages(settings, rank)) graphs.push_back(averaging_graph(settings));
  return graphs;
}

std::vector<PreparedGraph> prepare_graphs(const StepSettings& settings, const CloneSite& site) {
  const Communicator& communicator = *site.communicator;
  std::vector<PreparedGraph> prepared;
  for (const Graph& graph : graphs_of(settings, communicator.rank(), communicator.size())) {
    prepared.push_back(prepare_for(*site.device, fuse_for(*site.device, graph)));
  }
  return prepared;
}

std::map<std::string, float> peaks_by_name(const VariableGroup& group, const Tensor& peaks) {
  std::map<std::string, float> by_name;
  constexpr size_t kBytesInAPeak = formulas::kValuesInAPeak * sizeof(float);
  static_assert(kAlignment % kBytesInAPeak == 0);
  for (const auto& [name, type, offset] : group.members) {
    by_name[name] = formulas::peak_of(&peaks.values<float>()[offset / kBytesInAPeak],
                                      align_up(type.bytes()) / kBytesInAPeak);
  }
  return by_name;
}

}  // namespace

Clone::Clone(const StepSettings& settings, const CloneSite& site)
    : Clone(settings, site, prepare_graphs(settings, site)) {}

Clone::Clone(const StepSettings& settings, const CloneSite& site, std::vector<PreparedGraph> graphs)
    : device_(*site.device),
      communicator_(*site.communicator),
      groups_(settings.groups),
      heads_(graphs[kGradients].fused.outputs().size()),
      state_(allocate_state(settings, keeps_averages(settings, communicator_.rank()), device_)),
      gradients_(std::move(graphs[kGradients]), device_, state_.variables),
      update_(std::move(graphs[kUpdate]), device_, state_.variables),
      checking_(std::move(graphs[kChecking]), device_, state_.variables) {
  if (keeps_averages(settings, communicator_.rank())) {
    averaging_.emplace(std::move(graphs[kAveraging]), device_, state_.variables);
  }
  prepare_uploads();
  record_stages();
}

void Clone::prepare_uploads() {
  std::vector<const Program*> programs = {&gradients_, &update_};
  if (averaging_) programs.push_back(&*averaging_);
  Tensors on_device;
  for (const Program* program : programs) {
    for (const auto& [name, tensor] : program->inputs()) {
      input_names_.push_back(name);
      on_device.push_back(tensor);
    }
  }
  upload_ = device_.prepare_uploads(std::move(on_device));
}

void Clone::record_stages() {
  if (communicator_.size() > 1) {
    const VariableGroup trained = all_trained(groups_);
    buckets_ = gradient_buckets(trained, state_.variables.at(gradient_of(trained.name)), gradients_,
                                communicator_.overlaps());
  }
  for (size_t stage = 0; stage <= buckets_.size(); ++stage) {
    stages_.push_back(device_.record([this, stage] { run_stage(stage, nullptr); }));
  }
}

void Clone::load(const NamedTensors& on_host) {
  const Activity activity("loading the weights");
  if (communicator_.rank() == 0) {
    for (const auto& [name, tensor] : on_host) device_.upload(tensor, state_.stored.at(name));
  }
  for (const Tensor& buffer : state_.shared) communicator_.broadcast(buffer);
  for (const char* name : {kMeanLoss, kStepRecord}) {
    const Tensor& tensor = state_.variables.at(name);
    device_.upload(Tensor::zeros(tensor.type()), tensor);
  }
  checking_.run();
}

void Clone::start_step(const Batch& batch, int64_t step, float learning_rate, KernelTimer* timer) {
  NamedTensors inputs = image_inputs(batch);
  inputs.merge(label_inputs(batch));
  inputs[kExampleKeys] = batch.keys;
  inputs[kLeastAverageRate] = Tensor::scalar(least_average_rate(step));
  inputs[kLearningRate] = Tensor::scalar(learning_rate);
  Tensors in_order;
  for (const std::string& name : input_names_) in_order.push_back(inputs.at(name));
  {
    const Activity activity("uploading the batch");
    upload_(in_order);
  }
  if (timer != nullptr) timer->lap("Upload");

  for (size_t stage = 0; stage < stages_.size(); ++stage) {
    timer != nullptr ? run_stage(stage, timer) : stages_[stage]();
    if (stage == buckets_.size()) break;
    sum_after_stage(stage);
    if (timer != nullptr) timer->lap("AllReduce");
  }
}

void Clone::run_stage(size_t stage, KernelTimer* timer) {
  const bool is_last = stage == buckets_.size();
  if (stage == 0 && averaging_) averaging_->run(timer);
  gradients_.run({stage == 0 ? 0 : buckets_[stage - 1].ready_after,
                  is_last ? gradients_.size() : buckets_[stage].ready_after},
                 timer);
  if (!is_last) return;
  update_.run(timer);
  checking_.run(timer);
}

void Clone::sum_after_stage(size_t stage) {
  const Activity activity("in the all-reduce of the gradients");
  communicator_.all_reduce(buckets_[stage].gradients);
  if (stage + 1 < buckets_.size()) return;
  communicator_.all_reduce(state_.variables.at(kMeanLoss));
  communicator_.finish();
}

formulas::StepRecord Clone::record() const {
  const Activity activity("waiting for the device to give the loss");
  const Tensor on_host = copy_from(device_, state_.variables.at(kStepRecord));
  return *reinterpret_cast<const formulas::StepRecord*>(on_host.data());
}

Peaks Clone::peaks() const {
  const auto fetch = [&](const std::string& buffer) {
    return copy_from(device_, state_.variables.at(peaks_of(buffer)));
  };
  const VariableGroup all = all_variables(groups_);
  const VariableGroup trained = all_trained(groups_);
  return {peaks_by_name(all, fetch(all.name)),
          peaks_by_name(trained, fetch(gradient_of(trained.name)))};
}

LossParts Clone::loss_parts() {
  LossParts parts{copy_from(device_, state_.variables.at(kMeanLoss)).values<float>()[0]};
  for (size_t k = 0; k < heads_; ++k) {
    parts.heads.push_back(gradients_.fetch(loss_of_head(k)).values<float>()[0]);
  }
  return parts;
}

NamedTensors Clone::download() const {
  NamedTensors on_host;
  for (const auto& [name, tensor] : state_.stored) {
    const Activity activity("copying out", name);
    on_host[name] = copy_from(device_, tensor);
  }
  return on_host;
}

std::vector<std::string> Clone::placement() const {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view phase, const Program& program) {
    for (const std::string& line : program.placement()) {
      lines.push_back(fmt::format("{}/{}", phase, line));
    }
  };
  if (averaging_) add("averages", *averaging_);
  add("gradients", gradients_);
  if (communicator_.size() > 1) lines.push_back("AllReduce: " + communicator_.description());
  add("update", update_);
  add("checking", checking_);
  return lines;
}

Workload clone_workload(const StepSettings& settings, int clones) {
  Workload workload{.graphs = graphs_of(settings, /*rank=*/0, clones),
                    .variable_bytes = state_bytes(settings, keeps_averages(settings, /*rank=*/0))};
  workload.host_bytes = waiting_batch_bytes(settings.classifier) + workload.variable_bytes / clones;
  workload.upload_bytes = Device::kUploadsInFlight * batch_bytes(settings.classifier);
  return workload;
}

}  // namespace tic
