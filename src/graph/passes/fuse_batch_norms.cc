// The rules that put a batch norm's own small ops together.

#include "graph/ops/basic.h"
#include "graph/ops/fused.h"
#include "graph/passes/fusion_rules.h"

namespace tic::fusion {

std::optional<Fusion> batch_norm_grad(const Graph& graph, int node) {
  const auto sum = match<Add>(graph, node);
  if (!sum || sum->op.activation != kLinear) return std::nullopt;
  const auto direct = match<AffineInputGrad>(graph, sum->inputs[0].node);
  const auto through_moments = match<Affine>(graph, sum->inputs[1].node);
  if (!direct || !through_moments || through_moments->op.activation != kLinear ||
      through_moments->inputs[0] != direct->inputs[1]) {
    return std::nullopt;
  }
  return Fusion{{{node, 0}},
                BatchNormGrad{direct->op.activation},
                direct->inputs + Ports{through_moments->inputs[1], through_moments->inputs[2]}};
}

std::optional<Fusion> batch_norm_of_slice(const Graph& graph, int node) {
  const auto whole = match<BatchNormGrad>(graph, node);
  const auto sums = match<AffineCoefficientsGrad>(graph, node);
  Ports inputs = graph.nodes()[node].inputs;
  if ((!whole && !sums) || !match<SliceChannels>(graph, inputs[0].node)) return std::nullopt;

  int64_t first = 0;
  while (const auto slice = match<SliceChannels>(graph, inputs[0].node)) {
    first += slice->op.first;
    inputs[0] = slice->inputs[0];
  }
  if (whole) return Fusion{{{node, 0}}, SliceBatchNormGrad{first, whole->op.activation}, inputs};
  return Fusion{{{node, 0}, {node, 1}}, SliceCoefficientsGrad{first, sums->op.activation}, inputs};
}

std::optional<Fusion> statistics(const Graph& graph, int node) {
  const auto coefficients = match<BatchNormCoefficients>(graph, node);
  if (!coefficients) return std::nullopt;
  const auto mean = match_reader<MovingAverage>(graph, coefficients->inputs[0], 1);
  const auto variance = match_reader<MovingAverage>(graph, coefficients->inputs[1], 1);
  if (!mean || !variance || mean->inputs[2] != variance->inputs[2]) return std::nullopt;

  const Ports inputs =
      Ports{mean->inputs[0], variance->inputs[0]} + coefficients->inputs + Ports{mean->inputs[2]};
  if (!are_ready_at(node, inputs)) return std::nullopt;
  return Fusion{{{mean->node, 0}, {variance->node, 0}, {node, 0}, {node, 1}},
                Statistics{mean->op, variance->op, coefficients->op},
                inputs};
}

std::optional<Fusion> statistics_grad(const Graph& graph, int node) {
  const auto coefficients = match<BatchNormCoefficientsGrad>(graph, node);
  if (!coefficients) return std::nullopt;
  const Port dmean{node, 0};
  const Port dvariance{node, 1};
  const auto moments = match_reader<MomentsGrad>(graph, dmean);
  if (!moments || moments->inputs != Ports{dmean, dvariance, coefficients->inputs[2]} ||
      !has_one_reader(graph, dmean) || !has_one_reader(graph, dvariance)) {
    return std::nullopt;
  }
  return Fusion{{{moments->node, 0}, {moments->node, 1}, {node, 2}, {node, 3}},
                StatisticsGrad{coefficients->op, moments->op},
                coefficients->inputs};
}

}  // namespace tic::fusion
