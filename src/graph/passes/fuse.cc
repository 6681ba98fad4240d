#include "graph/passes/fuse.h"

#include <optional>
#include <set>
#include <utility>

#include "graph/passes/fusion_rules.h"
#include "graph/passes/prune.h"
#include "graph/passes/rewriter.h"

namespace tic {
namespace {

using namespace fusion;

// In order: a rule may build on the ops that those before it made.
constexpr Rule kRules[] = {batch_norm_grad,  affine_add,          convolution,
                           convolution_grad, affine_add_grad,     add_all,
                           concat,           batch_norm_of_slice, statistics,
                           statistics_grad,  sums_and_statistics, sums_and_statistics_grad};

// Nothing if the rule changes nothing.
std::optional<Graph> apply_rule(Rule rule, const Graph& graph, const IsSupported& is_supported) {
  Rewriter rewriter(graph);
  std::set<int> removed;
  for (int node = 0; node < graph.nodes().size(); ++node) {
    if (removed.contains(node)) continue;
    const std::optional<Fusion> fusion = rule(graph, node);
    if (fusion && is_supported(fusion->op, graph.types(fusion->inputs))) {
      rewriter.replace(fusion->replaced, fusion->op, fusion->inputs);
      for (const Port port : fusion->replaced + fusion->dropped) removed.insert(port.node);
    } else {
      rewriter.copy(node);
    }
  }
  if (removed.empty()) return std::nullopt;
  return std::move(rewriter).finish();
}

}  // namespace

Graph fuse(const Graph& graph, const IsSupported& is_supported) {
  Graph fused = prune(graph);
  for (const Rule rule : kRules) {
    // Pruned each time, or the next rule would count readers that are gone.
    if (const auto changed = apply_rule(rule, fused, is_supported)) fused = prune(*changed);
  }
  return fused;
}

}  // namespace tic
