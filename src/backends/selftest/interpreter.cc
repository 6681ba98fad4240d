#include "backends/selftest/interpreter.h"

#include <cstring>

namespace tic {
namespace {

// Every float in it is NaN.
Tensor poisoned(Device& device, const TensorType& type) {
  const Tensor on_host(type, allocate_on_host(type.bytes()));
  std::memset(on_host.data(), 0xFF, type.bytes());
  return copy_to(device, on_host);
}

}  // namespace

Tensors run_op(Device& device, const Op& op, const Tensors& inputs) {
  device.make_current();
  Signature types;
  Operands operands;
  Tensors on_device;
  for (const Tensor& input : inputs) {
    types.in.push_back(input.type());
    operands.inputs.push_back(on_device.emplace_back(copy_to(device, input)).data());
  }
  types.out = op.infer(types.in);
  Tensors outputs;
  for (const TensorType& type : types.out) {
    operands.outputs.push_back(outputs.emplace_back(poisoned(device, type)).data());
  }

  const Kernel kernel = device.prepare(op, types);
  const Tensor scratch =
      poisoned(device, {DType::kUint8, {static_cast<int64_t>(kernel.scratch_bytes)}});
  operands.scratch = scratch.data();
  kernel.run(operands);
  for (Tensor& output : outputs) output = copy_from(device, output);
  return outputs;
}

NamedTensors interpret(const Graph& graph, Device& device, const NamedTensors& given) {
  std::vector<Tensors> values;
  for (const Node& node : graph.nodes()) {
    Tensors inputs;
    for (const Port input : node.inputs) inputs.push_back(values[input.node][input.output]);
    if (const auto* input = node.op.as<Input>()) {
      values.push_back({given.at(input->name)});
    } else if (const auto* variable = node.op.as<Variable>()) {
      values.push_back({given.at(variable->name)});
    } else {
      values.push_back(run_op(device, node.op, inputs));
    }
  }
  NamedTensors results;
  for (const auto& ports : {graph.outputs(), graph.assignments()}) {
    for (const auto& [name, port] : ports) results[name] = values[port.node][port.output];
  }
  return results;
}

}  // namespace tic
