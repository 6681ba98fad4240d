#include "graph/passes/lower.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "graph/ops/fused.h"
#include "graph/ops/lowered.h"
#include "graph/passes/patterns.h"
#include "graph/passes/prune.h"
#include "graph/passes/rewriter.h"

namespace tic {
namespace {

using patterns::has_one_reader;
using patterns::Ports;

bool is_plain_sum(const Op& op) {
  const auto* add = op.as<Add>();
  return add != nullptr ? add->activation == kLinear : op.as<AddAll>() != nullptr;
}

struct Accumulations {
  std::map<int, Port> adds_to;      // By the node of an input's gradient.
  std::map<int, Ports> terms_left;  // By the node of a sum that lost some.
};

void find_accumulations(const Graph& graph, int sum, Accumulations& found) {
  Ports terms = graph.nodes()[sum].inputs;
  std::ranges::sort(terms);
  const auto is_only_a_term = [&](Port term) {
    return graph.nodes()[term.node].is_computed() && has_one_reader(graph, term) &&
           std::ranges::count(terms, term) == 1;
  };
  Ports left;
  for (const Port term : terms) {
    const bool is_input_grad = graph.nodes()[term.node].op.as<PackedConvInputGrad>() != nullptr;
    if (is_input_grad && !left.empty() && is_only_a_term(term) && is_only_a_term(left.back())) {
      found.adds_to[term.node] = std::exchange(left.back(), term);
    } else {
      left.push_back(term);
    }
  }
  if (left.size() < terms.size()) found.terms_left[sum] = left;
}

}  // namespace

Graph lower(const Graph& fused) {
  return prune(hoist_constants(keep_argmax(accumulate_input_gradients(pack_convolutions(fused)))));
}

Graph accumulate_input_gradients(const Graph& graph) {
  Accumulations found;
  for (int node = 0; node < graph.nodes().size(); ++node) {
    if (is_plain_sum(graph.nodes()[node].op)) find_accumulations(graph, node, found);
  }

  Rewriter rewriter(graph);
  for (int index = 0; index < graph.nodes().size(); ++index) {
    const Node& node = graph.nodes()[index];
    if (found.adds_to.contains(index)) {
      rewriter.replace({{index, 0}}, AddConvInputGrad{node.op.as<PackedConvInputGrad>()->window},
                       {found.adds_to.at(index), node.inputs[0], node.inputs[1]});
    } else if (!found.terms_left.contains(index)) {
      rewriter.copy(index);
    } else if (const Ports& terms = found.terms_left.at(index); terms.size() > 1) {
      rewriter.replace({{index, 0}}, AddAll{}, terms);
    } else {
      rewriter.replace({index, 0}, rewriter.new_value(terms.front()));
    }
  }
  return std::move(rewriter).finish();
}

Graph hoist_constants(const Graph& graph) {
  std::set<int> assigned;
  for (const auto& [name, port] : graph.assignments()) assigned.insert(port.node);

  Rewriter rewriter(graph);
  for (int node = 0; node < graph.nodes().size(); ++node) {
    const auto* fill = graph.nodes()[node].op.as<Fill>();
    if (fill != nullptr && !assigned.contains(node)) {
      rewriter.replace({{node, 0}}, Constant{*fill}, {});
    } else {
      rewriter.copy(node);
    }
  }
  return std::move(rewriter).finish();
}

}  // namespace tic
