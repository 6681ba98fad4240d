// The rules for residual sums and concatenations.

#include <utility>

#include "graph/ops/basic.h"
#include "graph/ops/fused.h"
#include "graph/passes/fusion_rules.h"

namespace tic::fusion {
namespace {

std::optional<Match<Add>> match_plain_sum(const Graph& graph, int node) {
  const auto sum = match<Add>(graph, node);
  return sum && sum->op.activation == kLinear ? sum : std::nullopt;
}

void add_parts(const Graph& graph, const Ports& parts, FusedConcat& op, Ports& inputs) {
  for (const Port part : parts) {
    if (const auto plain = match<Concat>(graph, part.node)) {
      add_parts(graph, plain->inputs, op, inputs);
    } else {
      inputs += through_affine(graph, part, op.affines.emplace_back());
    }
  }
}

}  // namespace

std::optional<Fusion> affine_add(const Graph& graph, int node) {
  const auto sum = match<Add>(graph, node);
  if (!sum) return std::nullopt;
  for (const int term : {0, 1}) {
    const auto affine = match<Affine>(graph, sum->inputs[term].node);
    if (!affine) continue;
    return Fusion{{{node, 0}},
                  AffineAdd{affine->op.activation, sum->op.activation},
                  affine->inputs + Ports{sum->inputs[1 - term]}};
  }
  return std::nullopt;
}

std::optional<Fusion> affine_add_grad(const Graph& graph, int node) {
  const auto sum = match_plain_sum(graph, node);
  auto clamp = match<AffineInputGrad>(graph, node);
  if (!sum && !is_clamp_grad(graph, clamp)) return std::nullopt;

  Port dsum{node, 0};
  Ports dropped;
  if (sum && has_one_reader(graph, dsum)) clamp = match_reader<AffineInputGrad>(graph, dsum);
  AffineAddGrad op{.adds = sum.has_value()};
  Ports inputs = sum ? sum->inputs : Ports{clamp->inputs[0]};
  if (is_clamp_grad(graph, clamp)) {
    op.sum_activation = clamp->op.activation;
    inputs += {clamp->inputs[1]};
    dropped = {std::exchange(dsum, {clamp->node, 0})};
  }

  const auto sums = match_reader<AffineCoefficientsGrad>(graph, dsum);
  if (!sums) return std::nullopt;
  op.activation = sums->op.activation;
  inputs += Ports(sums->inputs.begin() + 1, sums->inputs.end());
  if (!are_ready_at(node, inputs)) return std::nullopt;
  return Fusion{{dsum, {sums->node, 0}, {sums->node, 1}}, op, inputs, dropped};
}

// `differentiate` adds each gradient to the sum of those that came before it.
std::optional<Fusion> add_all(const Graph& graph, int node) {
  const auto last = match_plain_sum(graph, node);
  if (!last) return std::nullopt;
  Ports terms = last->inputs;
  while (terms.size() < AddAll::kMaxTerms) {
    const auto earlier = match_plain_sum(graph, terms[0].node);
    if (!earlier || !has_one_reader(graph, terms[0])) break;
    terms = earlier->inputs + Ports(terms.begin() + 1, terms.end());
  }
  if (terms == last->inputs) return std::nullopt;
  return Fusion{{{node, 0}}, AddAll{}, terms};
}

std::optional<Fusion> concat(const Graph& graph, int node) {
  const auto plain = match<Concat>(graph, node);
  if (!plain) return std::nullopt;
  FusedConcat op;
  Ports inputs;
  add_parts(graph, plain->inputs, op, inputs);
  if (inputs == plain->inputs) return std::nullopt;
  return Fusion{{{node, 0}}, op, inputs};
}

}  // namespace tic::fusion
