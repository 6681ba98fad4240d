#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "graph/op.h"
#include "graph/value.h"

namespace tic {

// A tensor that the host feeds before a run.
struct Input {
  static constexpr std::string_view kName = "Input";
  std::string name;
  TensorType type;

  Types infer(const Types& /*in*/) const { return {type}; }
};

// A tensor that outlives a run. Programs share it by its name.
struct Variable {
  static constexpr std::string_view kName = "Variable";
  std::string name;
  TensorType type;

  Types infer(const Types& /*in*/) const { return {type}; }
};

struct Node {
  Op op;
  std::vector<Port> inputs;
  Types outputs;
  int device = 0;  // The index among a clone's devices.

  bool is_computed() const { return op.as<Input>() == nullptr && op.as<Variable>() == nullptr; }
};

// A computation. It is append-only, so its nodes are always in topological order. Its results are
// its named outputs and its assignments.
class Graph {
 public:
  Value input(std::string name, TensorType type);
  Value variable(std::string name, TensorType type);
  Values add(Op op, const Values& inputs);

  void place(int node, int device) { nodes_[node].device = device; }
  void place_new_nodes_on(int device) { device_of_new_nodes_ = device; }

  void output(const std::string& name, Value value);
  // The variable holds `next` after a run. Within the run, all its readers see the old value.
  void assign(const std::string& variable, Value next);

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::map<std::string, Port>& outputs() const { return outputs_; }
  const std::map<std::string, Port>& assignments() const { return assignments_; }

  const TensorType& type(Port port) const { return nodes_[port.node].outputs[port.output]; }
  Types types(const std::vector<Port>& ports) const;
  Values inputs_of(int node);
  Values outputs_of(int node);

 private:
  std::vector<Node> nodes_;
  std::map<std::string, Port> outputs_;
  std::map<std::string, Port> assignments_;
  int device_of_new_nodes_ = 0;
};

// These add a node to the graph of its inputs.
Values emit_all(Op op, const Values& inputs);
Value emit(Op op, const Values& inputs);  // For an op with one output.

}  // namespace tic
