#include "models/features.h"

#include <algorithm>

#include "graph/ops/convolution.h"
#include "graph/ops/pooling.h"

namespace tic {
namespace {

bool is_one_pixel(const Shape& images) { return images[1] * images[2] == 1; }

Architecture without_auxiliary_heads(Architecture architecture) {
  architecture.heads.resize(architecture.main_heads().size());
  return architecture;
}

[[noreturn]] void refuse_heads(const Model& model) {
  fail_usage(
      "--cache_features keeps one vector for each picture, but a head of {} needs more: it does "
      "not start by averaging the trunk's last output. Give --cache_features=false, and name the "
      "heads in --trainable_scopes",
      model.name);
}

}  // namespace

Value build_features(const Model& model, const Scope& root, Value images) {
  const Architecture architecture = without_auxiliary_heads(model.architecture);
  const EndPoints end_points = architecture.trunk.build(architecture.scope_in(root), images);
  const Port last = end_points.last.port;
  for (const Head& head : architecture.heads) {
    if (head.on_end_points) refuse_heads(model);
    if (!head.from.empty() && end_points.by_name.at(head.from).port != last) refuse_heads(model);
  }
  if (is_one_pixel(end_points.last.shape())) return end_points.last;

  architecture.build_heads(root, end_points, std::vector(architecture.heads.size(), 1));
  Graph& graph = root.graph();
  Value pooled;
  for (int index = last.node; index < graph.nodes().size(); ++index) {
    const Node& node = graph.nodes()[index];
    if (std::ranges::count(node.inputs, last) == 0) continue;
    const auto* pool = node.op.as<AvgPool>();
    if (pool == nullptr || !is_one_pixel(node.outputs[0].shape)) refuse_heads(model);
    if (pooled && graph.nodes()[pooled.port.node].op.as<AvgPool>()->window != pool->window) {
      refuse_heads(model);
    }
    pooled = graph.outputs_of(index)[0];
  }
  return pooled;
}

Values build_on_features(const Model& model, const Scope& root, Value features,
                         std::span<const int> classes) {
  EndPoints end_points{.last = features};
  for (const Head& head : model.heads()) end_points.by_name[head.from] = features;
  return without_auxiliary_heads(model.architecture).build_heads(root, end_points, classes);
}

Value embedding_behind(Value logits) {
  Graph& graph = *logits.graph;
  int node = logits.port.node;
  while (!graph.nodes()[node].op.is_any_of<Conv, Dense>()) {
    node = graph.nodes()[node].inputs.at(0).node;
  }
  return graph.inputs_of(node)[0];
}

}  // namespace tic
