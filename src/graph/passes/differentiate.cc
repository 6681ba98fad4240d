#include "graph/passes/differentiate.h"

#include <algorithm>
#include <map>
#include <vector>

#include "graph/ops/basic.h"

namespace tic {
namespace {

std::vector<bool> nodes_that_depend_on(const Graph& graph, const Values& sources) {
  std::vector<bool> depends(graph.nodes().size());
  for (const Value& source : sources) depends[source.port.node] = true;
  for (size_t node = 0; node < depends.size(); ++node) {
    for (const Port input : graph.nodes()[node].inputs) {
      if (depends[input.node]) depends[node] = true;
    }
  }
  return depends;
}

// A gradient is computed on the device of its forward value.
void colocate_with(Value value) {
  value.graph->place_new_nodes_on(value.graph->nodes()[value.port.node].device);
}

// The sum so far of the gradients that have reached each value.
class GradientSums {
 public:
  // Adding at once, not at the end, frees each term's memory early.
  void add(Value value, Value gradient) {
    ensure(gradient.type() == value.type(), "a gradient has the shape of its value");
    Value& sum = sums_[value.port];
    colocate_with(value);
    sum = sum ? sum + gradient : gradient;
  }

  bool reached_any(const Values& values) const {
    return std::ranges::any_of(values, [&](Value value) { return sums_.contains(value.port); });
  }

  Values at(const Values& values) const {
    Values gradients;
    for (const Value& value : values) {
      const auto sum = sums_.find(value.port);
      colocate_with(value);
      gradients.push_back(sum != sums_.end() ? sum->second : fill(*value.graph, value.shape(), 0));
    }
    return gradients;
  }

 private:
  std::map<Port, Value> sums_;
};

}  // namespace

Values differentiate(Value output, Value output_gradient, const Values& sources) {
  Graph& graph = *output.graph;
  const std::vector<bool> depends = nodes_that_depend_on(graph, sources);
  GradientSums sums;
  sums.add(output, output_gradient);

  for (int node = output.port.node; node >= 0; --node) {
    const Values inputs = graph.inputs_of(node);
    const Values outputs = graph.outputs_of(node);
    if (inputs.empty() || !depends[node] || !sums.reached_any(outputs)) continue;

    const Op op = graph.nodes()[node].op;  // A copy, as its rule makes the graph grow.
    colocate_with(outputs[0]);
    const Values gradients = op.gradient({inputs, outputs, sums.at(outputs)});
    for (size_t k = 0; k < gradients.size(); ++k) {
      if (gradients[k] && depends[inputs[k].port.node]) sums.add(inputs[k], gradients[k]);
    }
  }
  return sums.at(sources);
}

}  // namespace tic
