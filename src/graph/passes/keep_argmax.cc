#include <map>
#include <optional>
#include <utility>

#include "graph/ops/argmax_pooling.h"
#include "graph/ops/pooling.h"
#include "graph/passes/lower.h"
#include "graph/passes/rewriter.h"

namespace tic {
namespace {

bool are_same(const Window& a, const Window& b) {
  return a.size == b.size && a.stride == b.stride && a.padding == b.padding;
}

// The first gradient after this node that pools the same images in the same way.
std::optional<int> gradient_of_max_pool(const Graph& graph, int node) {
  const auto* pool = graph.nodes()[node].op.as<MaxPool>();
  if (pool == nullptr) return std::nullopt;
  const Port x = graph.nodes()[node].inputs[0];
  for (int later = node + 1; later < graph.nodes().size(); ++later) {
    const Node& reader = graph.nodes()[later];
    const auto* gradient = reader.op.as<MaxPoolGrad>();
    if (gradient != nullptr && reader.inputs[1] == x && are_same(gradient->window, pool->window))
      return later;
  }
  return std::nullopt;
}

}  // namespace

Graph keep_argmax(const Graph& graph) {
  Rewriter rewriter(graph);
  std::map<int, Value> argmax_for;  // By the node of a gradient.
  for (int index = 0; index < graph.nodes().size(); ++index) {
    const Node& node = graph.nodes()[index];
    if (const std::optional<int> gradient = gradient_of_max_pool(graph, index)) {
      const Values outputs = emit_all(MaxPoolAndArgmax{node.op.as<MaxPool>()->window},
                                      {rewriter.new_value(node.inputs[0])});
      rewriter.replace({index, 0}, outputs[0]);
      argmax_for[*gradient] = outputs[1];
    } else if (argmax_for.contains(index)) {
      const MaxUnpool op{node.op.as<MaxPoolGrad>()->window, node.outputs[0].shape};
      rewriter.replace({index, 0},
                       emit(op, {rewriter.new_value(node.inputs[0]), argmax_for.at(index)}));
    } else {
      rewriter.copy(index);
    }
  }
  return std::move(rewriter).finish();
}

}  // namespace tic
