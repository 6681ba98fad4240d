#include "runtime/program.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/process/activity.h"
#include "graph/ops/lowered.h"
#include "graph/ops/transfer.h"
#include "runtime/kernel_timer.h"
#include "runtime/prepared_graph.h"

namespace tic {
namespace {

const Tensor& find_variable(const NamedTensors& variables, const std::string& name,
                            const TensorType& type) {
  const auto found = variables.find(name);
  if (found == variables.end() || found->second.type() != type) {
    fail("internal error: there is no variable {} of {}", name, to_string(type));
  }
  return found->second;
}

std::map<Port, Tensor> locate_values(const Graph& graph, const MemoryPlan& plan,
                                     const Tensor& arena, const NamedTensors& variables) {
  std::map<Port, Tensor> values;
  for (const auto& [port, place] : plan.places) {
    const auto* offset = std::get_if<size_t>(&place);
    values[port] = offset != nullptr
                       ? arena.view(*offset, graph.type(port))
                       : find_variable(variables, std::get<std::string>(place), graph.type(port));
  }
  return values;
}

}  // namespace

Program::Program(const Graph& graph, Device& device, const NamedTensors& variables)
    : Program(prepare_for(device, fuse_for(device, graph)), device, variables) {}

Program::Program(PreparedGraph prepared, Device& device, const NamedTensors& variables)
    : device_(&device) {
  device.make_current();
  auto& [fused, kernels, plan, streams] = prepared;
  const Tensor arena({DType::kUint8, {static_cast<int64_t>(plan.arena_bytes)}},
                     device.allocate(plan.arena_bytes));
  const std::map<Port, Tensor> values = locate_values(fused, plan, arena, variables);

  std::map<Port, int64_t> launches_until_last_use;
  std::map<int, int64_t> launch_of_node;
  for (int index = 0; index < fused.nodes().size(); ++index) {
    const Node& node = fused.nodes()[index];
    if (const auto* input = node.op.as<Input>()) inputs_[input->name] = values.at({index, 0});
    if (const auto* send = node.op.as<Send>()) {
      transfers_.push_back({size(), send->edge, true, values.at(node.inputs[0])});
    } else if (const auto* receive = node.op.as<Receive>()) {
      transfers_.push_back({size(), receive->edge, false, values.at({index, 0})});
    }
    if (!node.is_computed() || is_transfer(node.op)) continue;
    if (node.op.as<Constant>() != nullptr) {
      kernels[index].run({.outputs = {values.at({index, 0}).data()}});
      continue;
    }

    launch_of_node[index] = size();
    Operands operands{.scratch = arena.data() + plan.scratch_offsets[index]};
    for (const Port input : node.inputs) {
      operands.inputs.push_back(values.at(input).data());
      launches_until_last_use[input] = size() + 1;
    }
    for (int k = 0; k < node.outputs.size(); ++k) {
      operands.outputs.push_back(values.at({index, k}).data());
      launches_until_last_use[{index, k}] = size() + 1;
    }
    launches_.push_back({std::move(kernels[index]), std::move(operands), node.op.name(),
                         signature_of(fused, node)});
  }
  if (!streams.slots.empty()) order_launches(streams, launch_of_node);
  for (const auto& [name, port] : fused.assignments()) {
    last_use_[name] = launches_until_last_use.at(port);
  }
  for (const auto& [name, port] : plan.late_assignments) {
    const auto copy = [&device, from = values.at(port),
                       to = find_variable(variables, name, fused.type(port))](const Operands&) {
      device.copy(from, to);
    };
    launches_.push_back({{copy}, {}, "Copy", {{fused.type(port)}, {fused.type(port)}}});
    last_use_[name] = size();
  }
  for (const auto& [name, port] : fused.outputs()) {
    outputs_[name] = {values.at(port), Tensor::zeros(fused.type(port))};
  }
  memory_.push_back(arena);
  for (const auto& [port, tensor] : values) memory_.push_back(tensor);
}

void Program::order_launches(const StreamPlan& plan, const std::map<int, int64_t>& launch_of_node) {
  int events = StreamFork::kOwnEvents;
  for (const auto& [node, launch] : launch_of_node) {
    StreamOrder& order = launches_[launch].order;
    order.stream = plan.slots[node].stream;
    for (const int earlier_node : plan.slots[node].waits) {
      const int64_t earlier = launch_of_node.at(earlier_node);
      std::optional<int>& event = launches_[earlier].order.event;
      if (!event) event = events++;
      order.waits.push_back({earlier, *event});
    }
  }
  device_->streams()->reserve_events(events);
  forked_launches_ = size();
}

void Program::feed(const std::string& input, const Tensor& on_host) {
  const Activity activity("uploading", input);
  device_->upload(on_host, inputs_.at(input));
}

void Program::run(formulas::Range launches, KernelTimer* timer) {
  device_->make_current();
  const int64_t join =
      std::clamp(timer == nullptr ? forked_launches_ : 0, launches.begin, launches.end);
  if (join > launches.begin) run_forked({launches.begin, join});
  run_in_order({join, launches.end}, timer);
}

void Program::run_forked(formulas::Range launches) {
  StreamFork fork(*device_->streams(), launches.begin);
  for (const Launch& launch : std::span(launches_).subspan(launches.begin, length(launches))) {
    const Activity activity("running", launch.op);
    fork.before(launch.order);
    launch.kernel.run(launch.operands);
    fork.after(launch.order);
  }
  fork.join();
}

void Program::run_in_order(formulas::Range launches, KernelTimer* timer) {
  for (const Launch& launch : std::span(launches_).subspan(launches.begin, length(launches))) {
    const Activity activity("running", launch.op);
    launch.kernel.run(launch.operands);
    if (timer != nullptr) timer->record(launch.op, launch.types, launch.kernel.library);
  }
}

std::vector<std::string> Program::output_names() const {
  std::vector<std::string> names;
  names.reserve(outputs_.size());
  for (const auto& [name, copy] : outputs_) names.push_back(name);
  return names;
}

const Tensor& Program::fetch(const std::string& output) {
  const auto& [on_device, on_host] = outputs_.at(output);
  const Activity activity("waiting for the device to give", output);
  device_->download(on_device, on_host);
  return on_host;
}

std::vector<std::string> Program::placement() const {
  std::vector<std::string> lines;
  for (const Launch& launch : launches_) {
    const std::string& library = launch.kernel.library;
    const int stream = launch.order.stream;
    lines.push_back(fmt::format("{}: {}, {}{}", describe(launch.op, launch.types),
                                device_->description(), library.empty() ? "own kernel" : library,
                                stream > 0 ? fmt::format(", stream {}", stream) : ""));
  }
  return lines;
}

}  // namespace tic
