#include "graph/passes/place.h"

#include <algorithm>
#include <set>
#include <utility>

#include "graph/ops/transfer.h"
#include "graph/passes/prune.h"

namespace tic {
namespace {

std::vector<bool> nodes_that_depend_on_variables(const Graph& graph) {
  std::vector<bool> depends;
  for (const Node& node : graph.nodes()) {
    const auto input_depends = [&](Port input) { return static_cast<bool>(depends[input.node]); };
    depends.push_back(node.op.as<Variable>() != nullptr ||
                      std::ranges::any_of(node.inputs, input_depends));
  }
  return depends;
}

class Splitter {
 public:
  Splitter(const Graph& graph, int devices)
      : graph_(graph),
        is_placed_(nodes_that_depend_on_variables(graph)),
        parts_(devices),
        mapped_(devices) {
    for (const Node& node : graph.nodes()) {
      for (const Port input : node.inputs) {
        const bool crosses = is_placed_[input.node] && device_of(input) != node.device;
        if (crosses) destinations_[input].insert(node.device);
      }
    }
  }

  SplitGraph split() && {
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      if (is_placed_[node]) copy(node, graph_.nodes()[node].device);
    }
    for (const auto& [name, port] : graph_.outputs()) {
      parts_[device_of(port)].output(name, mapped(port, device_of(port)));
    }
    for (const auto& [name, port] : graph_.assignments()) {
      parts_[device_of(port)].assign(name, mapped(port, device_of(port)));
    }
    return {std::move(parts_), std::move(edges_)};
  }

 private:
  int device_of(Port port) const { return graph_.nodes()[port.node].device; }

  void copy(int index, int device) {
    const Node& node = graph_.nodes()[index];
    Values inputs;
    for (const Port input : node.inputs) inputs.push_back(mapped(input, device));
    const Values outputs = parts_[device].add(node.op, inputs);
    for (int k = 0; k < outputs.size(); ++k) {
      mapped_[device][{index, k}] = outputs[k];
      for (const int destination : destinations_[{index, k}])
        send(outputs[k], {index, k}, destination);
    }
  }

  void send(Value value, Port port, int destination) {
    const auto edge = static_cast<int>(edges_.size());
    edges_.push_back({device_of(port), destination, value.type()});
    edge_of_[{port, destination}] = edge;
    emit_all(Send{edge}, {value});
  }

  Value mapped(Port port, int device) {
    std::map<Port, Value>& known = mapped_[device];
    if (known.contains(port)) return known.at(port);
    if (is_placed_[port.node]) {
      const Receive receive{edge_of_.at({port, device}), graph_.type(port)};
      return known[port] = parts_[device].add(receive, {})[0];
    }
    copy(port.node, device);
    return known.at(port);
  }

  const Graph& graph_;
  std::vector<bool> is_placed_;  // The other nodes are recomputed on each device.
  std::vector<Graph> parts_;
  std::vector<std::map<Port, Value>> mapped_;
  std::map<Port, std::set<int>> destinations_;
  std::map<std::pair<Port, int>, int> edge_of_;
  std::vector<CrossDeviceEdge> edges_;
};

}  // namespace

void place(Graph& graph, const std::map<std::string, int>& device_of_variable) {
  const std::vector<bool> depends = nodes_that_depend_on_variables(graph);
  const std::vector<Node>& nodes = graph.nodes();
  const auto is_variable = [&](Port input) {
    return nodes[input.node].op.as<Variable>() != nullptr;
  };
  for (int index = 0; index < nodes.size(); ++index) {
    if (const auto* variable = nodes[index].op.as<Variable>()) {
      const auto named = device_of_variable.find(variable->name);
      graph.place(index, named != device_of_variable.end() ? named->second : 0);
      continue;
    }
    const std::vector<Port>& inputs = nodes[index].inputs;
    auto leader = std::ranges::find_if(inputs, is_variable);
    if (leader == inputs.end()) {
      leader = std::ranges::find_if(
          inputs, [&](Port input) { return static_cast<bool>(depends[input.node]); });
    }
    if (leader != inputs.end()) graph.place(index, nodes[leader->node].device);
  }
}

SplitGraph split(const Graph& graph, int devices) {
  if (devices == 1) return {{graph}};
  const Graph needed = prune(graph);
  return Splitter(needed, devices).split();
}

}  // namespace tic
