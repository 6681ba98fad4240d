#include "tools/inspect/model_layers.h"

#include <map>
#include <span>

#include "graph/ops/multiply_adds.h"
#include "graph/passes/image_flow.h"

namespace tic {
namespace {

bool holds_pictures(const Node& node) {
  return node.is_computed() && node.outputs[0].shape.size() == 4;
}

std::vector<bool> nodes_leading_to(const Graph& graph, std::span<const Value> outputs) {
  std::vector<bool> leads(graph.nodes().size());
  for (const Value output : outputs) leads[output.port.node] = true;
  for (int node = static_cast<int>(leads.size()) - 1; node >= 0; --node) {
    if (!leads[node]) continue;
    for (const Port input : graph.nodes()[node].inputs) leads[input.node] = true;
  }
  return leads;
}

using VariablesByNode = std::map<int, const ModelVariable*>;

VariablesByNode trainable_variables(const Network& network) {
  VariablesByNode trainable;
  for (size_t k = 0; k < network.variables.size(); ++k) {
    if (!is_trainable(network.variables[k].role)) continue;
    trainable[network.variable_values[k].port.node] = &network.variables[k];
  }
  return trainable;
}

// Also those that reach the node through small ops, as a batch norm's do.
void add_variables(const Graph& graph, const Node& node, VariablesByNode& uncounted,
                   LayerInfo& layer) {
  for (const Port input : node.inputs) {
    if (const auto found = uncounted.extract(input.node)) {
      const ModelVariable& variable = *found.mapped();
      layer.name = variable.name.substr(0, variable.name.rfind('/'));
      layer.parameters += element_count(variable.shape);
    } else if (const Node& source = graph.nodes()[input.node]; !holds_pictures(source)) {
      add_variables(graph, source, uncounted, layer);
    }
  }
}

// Whether `affine` is the layer's own batch norm or bias.
bool finishes(const LayerInfo& affine, const LayerInfo& layer) {
  return !layer.name.empty() && (affine.name + "/").starts_with(layer.name + "/");
}

}  // namespace

std::vector<LayerInfo> layers_of(const ModelSpec& spec) {
  Graph graph;
  Network network{graph};
  const Values outputs = add_model(network, spec);
  const std::vector<bool> infers = nodes_leading_to(graph, std::span(outputs).first(spec.heads()));
  const std::vector<bool> has_images = nodes_with_images(graph, /*the pixels*/ {0, 0});
  VariablesByNode uncounted = trainable_variables(network);

  std::vector<LayerInfo> layers;
  for (size_t index = 0; index < graph.nodes().size(); ++index) {
    const Node& node = graph.nodes()[index];
    if (!has_images[index] || !holds_pictures(node)) continue;
    const Shape& output = node.outputs[0].shape;
    LayerInfo layer{
        .op = node.op.name(),
        .output = {output.begin() + 1, output.end()},
        .multiply_adds =
            multiply_adds_of(node.op, graph.types(node.inputs), node.outputs) / output[0],
        .training_only = !infers[index]};
    add_variables(graph, node, uncounted, layer);
    if (node.op.as<Affine>() != nullptr && finishes(layer, layers.back())) {
      layers.back().parameters += layer.parameters;
    } else {
      layers.push_back(layer);
    }
  }
  return layers;
}

int64_t total_parameters(const std::vector<LayerInfo>& layers) {
  int64_t total = 0;
  for (const LayerInfo& layer : layers) total += layer.parameters;
  return total;
}

int64_t inference_multiply_adds(const std::vector<LayerInfo>& layers) {
  int64_t total = 0;
  for (const LayerInfo& layer : layers) total += layer.training_only ? 0 : layer.multiply_adds;
  return total;
}

}  // namespace tic
