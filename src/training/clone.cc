#include "training/clone.h"

#include <algorithm>
#include <utility>

#include "base/activity.h"
#include "ops/record.h"
#include "runtime/kernel_timer.h"
#include "training/gradient_buckets.h"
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

std::vector<Graph> graphs_of(const StepSettings& settings, int rank, int clones, int part) {
  const StepSettings own = settings.part(part);
  std::vector<Graph> graphs;
  graphs.push_back(std::move(gradient_graph(settings, rank, clones).parts[part]));
  graphs.push_back(update_graph(own));
  graphs.push_back(checking_graph(own));
  if (keeps_averages(settings, rank)) graphs.push_back(averaging_graph(own));
  return graphs;
}

std::vector<PreparedGraph> prepare_graphs(const StepSettings& settings, const CloneSite& site,
                                          int part) {
  const Communicator& communicator = *site.communicator;
  std::vector<PreparedGraph> prepared;
  for (const Graph& graph : graphs_of(settings, communicator.rank(), communicator.size(), part)) {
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

Clone::Clone(const StepSettings& settings, const CloneSite& site, Seat seat, Junction& junction,
             std::vector<PreparedGraph> graphs)
    : device_(*site.device),
      communicator_(*site.communicator),
      seat_(seat),
      junction_(junction),
      graphs_(graphs.empty() ? prepare_graphs(settings, site, seat.part) : std::move(graphs)),
      groups_(settings.part(seat.part).groups),
      state_(allocate_state(settings.part(seat.part),
                            keeps_averages(settings, communicator_.rank()), device_)),
      gradients_(std::move(graphs_[kGradients]), device_, state_.variables),
      update_(std::move(graphs_[kUpdate]), device_, state_.variables),
      checking_(std::move(graphs_[kChecking]), device_, state_.variables) {
  if (keeps_averages(settings, communicator_.rank())) {
    averaging_.emplace(std::move(graphs_[kAveraging]), device_, state_.variables);
  }
  prepare_uploads();
  pause_for_transfers();
  if (communicator_.size() > 1) pause_for_sums(settings.placement.devices);
  for (size_t stage = 0; stage <= pauses_.size(); ++stage) {
    stages_.push_back(device_.record([this, stage] { run_stage(stage, nullptr); }));
  }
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

void Clone::pause_for_transfers() {
  for (const Program::Transfer& transfer : gradients_.transfers()) {
    const auto carry = transfer.sends ? &Junction::send : &Junction::receive;
    pauses_.push_back(
        {transfer.after_launches, transfer.sends ? "Send" : "Receive", [this, carry, transfer] {
           (junction_.*carry)(seat_.clone, transfer.crossing, transfer.tensor);
         }});
  }
}

void Clone::pause_for_sums(int devices) {
  constexpr std::string_view kName = "AllReduce";
  const VariableGroup trained = all_trained(groups_);
  const Tensor& all = state_.variables.at(gradient_of(trained.name));
  Tensors last;
  for (const auto& [gradients, ready_after] :
       gradient_buckets(trained, all, gradients_, communicator_.overlaps() && devices == 1)) {
    if (ready_after == gradients_.size() && gradients.data() == all.data()) {
      last.push_back(gradients);
    } else {
      pauses_.push_back(
          {ready_after, kName, [this, bucket = gradients] { communicator_.all_reduce(bucket); }});
    }
  }
  pauses_.push_back(
      {gradients_.size(), kName, [this, last, devices] { finish_sums(last, devices); }});
}

// The devices of a split clone take turns. So no GPU loads or allocates while another's collective
// waits for a rank, and all workers see the sums in one order.
void Clone::finish_sums(const Tensors& last_gradients, int devices) {
  for (int part = 0; part < devices; ++part) {
    if (devices > 1) junction_.meet();
    if (part != seat_.part) continue;
    const Activity activity("in the all-reduce of the gradients");
    for (const Tensor& gradients : last_gradients) communicator_.all_reduce(gradients);
    communicator_.all_reduce(state_.variables.at(kMeanLoss));
    communicator_.finish();
  }
  if (devices > 1) junction_.meet();
}

void Clone::load(const NamedTensors& on_host) {
  const Activity activity("loading the weights");
  if (communicator_.rank() == 0) {
    for (const auto& [name, tensor] : state_.stored) {
      if (on_host.contains(name)) device_.upload(on_host.at(name), tensor);
    }
  }
  for (const Tensor& buffer : state_.shared) {
    if (buffer.type().elements() > 0) communicator_.broadcast(buffer);
  }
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
    if (stage == pauses_.size()) break;
    pauses_[stage].act();
    if (timer != nullptr) timer->lap(pauses_[stage].name);
  }
}

void Clone::run_stage(size_t stage, KernelTimer* timer) {
  const bool is_last = stage == pauses_.size();
  if (stage == 0 && averaging_) averaging_->run(timer);
  gradients_.run({stage == 0 ? 0 : pauses_[stage - 1].after_launches,
                  is_last ? gradients_.size() : pauses_[stage].after_launches},
                 timer);
  if (!is_last) return;
  update_.run(timer);
  checking_.run(timer);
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
  for (const std::string& output : gradients_.output_names()) {
    const size_t head = head_of_loss(output);
    parts.heads.resize(std::max(parts.heads.size(), head + 1));
    parts.heads[head] = gradients_.fetch(output).values<float>()[0];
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

Workload clone_workload(const StepSettings& settings, int clones, int part) {
  Workload workload{
      .graphs = graphs_of(settings, /*rank=*/0, clones, part),
      .variable_bytes = state_bytes(settings.part(part), keeps_averages(settings, /*rank=*/0))};
  workload.host_bytes = waiting_batch_bytes(settings.classifier) + workload.variable_bytes / clones;
  workload.upload_bytes = Device::kUploadsInFlight * batch_bytes(settings.classifier);
  return workload;
}

}  // namespace tic
