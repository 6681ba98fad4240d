#include "graph/passes/prune.h"

#include <utility>
#include <vector>

#include "graph/ops/transfer.h"
#include "graph/passes/rewriter.h"

namespace tic {

Graph prune(const Graph& graph) {
  const int count = static_cast<int>(graph.nodes().size());
  std::vector<bool> needed(count);
  for (const auto& [name, port] : graph.outputs()) needed[port.node] = true;
  for (const auto& [name, port] : graph.assignments()) needed[port.node] = true;
  for (int node = count - 1; node >= 0; --node) {
    if (graph.nodes()[node].op.as<Send>() != nullptr) needed[node] = true;
    if (!needed[node]) continue;
    for (const Port input : graph.nodes()[node].inputs) needed[input.node] = true;
  }

  Rewriter rewriter(graph);
  for (int node = 0; node < count; ++node) {
    if (needed[node] || graph.nodes()[node].op.as<Input>() != nullptr) rewriter.copy(node);
  }
  return std::move(rewriter).finish();
}

}  // namespace tic
