#include "graph/graph.h"

#include <utility>

namespace tic {

TensorType Value::type() const { return graph->type(port); }

Value Graph::input(std::string name, TensorType type) {
  return add(Input{std::move(name), std::move(type)}, {})[0];
}

Value Graph::variable(std::string name, TensorType type) {
  return add(Variable{std::move(name), std::move(type)}, {})[0];
}

Values Graph::add(Op op, const Values& inputs) {
  Node node{.op = std::move(op), .device = device_of_new_nodes_};
  for (const Value& input : inputs) {
    ensure(input.graph == this, "a node's inputs are values of its own graph");
    node.inputs.push_back(input.port);
  }
  node.outputs = node.op.infer(types(node.inputs));
  nodes_.push_back(std::move(node));
  return outputs_of(static_cast<int>(nodes_.size()) - 1);
}

void Graph::output(const std::string& name, Value value) {
  ensure(outputs_.emplace(name, value.port).second, "outputs have different names");
}

void Graph::assign(const std::string& variable, Value next) {
  ensure(nodes_[next.port.node].is_computed(), "what is assigned is computed");
  ensure(assignments_.emplace(variable, next.port).second, "a variable is assigned once");
}

Types Graph::types(const std::vector<Port>& ports) const {
  Types all;
  all.reserve(ports.size());
  for (const Port port : ports) all.push_back(type(port));
  return all;
}

Values Graph::inputs_of(int node) {
  Values values;
  for (const Port input : nodes_[node].inputs) values.push_back({this, input});
  return values;
}

Values Graph::outputs_of(int node) {
  Values values;
  for (int k = 0; k < nodes_[node].outputs.size(); ++k) values.push_back({this, {node, k}});
  return values;
}

Values emit_all(Op op, const Values& inputs) {
  ensure(!inputs.empty() && inputs[0].graph != nullptr, "an emitted op has an input");
  return inputs[0].graph->add(std::move(op), inputs);
}

Value emit(Op op, const Values& inputs) {
  const Values outputs = emit_all(std::move(op), inputs);
  ensure(outputs.size() == 1, "the op has one output");
  return outputs[0];
}

}  // namespace tic
