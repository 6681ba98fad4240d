// The rules by which an op that sums over pixels absorbs the batch norm's arithmetic after it.

#include "graph/ops/finished_sums.h"
#include "graph/passes/fusion_rules.h"

namespace tic::fusion {
namespace {

Ports all_outputs(const Graph& graph, int node) {
  Ports outputs;
  for (int k = 0; k < graph.nodes()[node].outputs.size(); ++k) outputs.push_back({node, k});
  return outputs;
}

bool ends_in(const Graph& graph, int node, Port first, Port second) {
  const int count = static_cast<int>(graph.nodes()[node].outputs.size());
  return first == Port{node, count - 2} && second == Port{node, count - 1};
}

bool sums_moments(const Op& op) {
  const auto* convolution = op.as<FusedConv>();
  return convolution != nullptr ? convolution->moments : op.as<Moments>() != nullptr;
}

bool sums_coefficients_grad(const Op& op) {
  if (const auto* convolution = op.as<FusedConvGrad>())
    return convolution->coefficients_grad.has_value();
  return op.as<AffineCoefficientsGrad>() != nullptr || op.as<SliceCoefficientsGrad>() != nullptr ||
         op.as<AffineAddGrad>() != nullptr;
}

bool is_read_before(const Graph& graph, int producer, int node) {
  for (int between = producer + 1; between < node; ++between) {
    if (std::ranges::count(graph.nodes()[between].inputs, producer, &Port::node) > 0) return true;
  }
  return false;
}

}  // namespace

// The sums move down to the statistics, whose variables are made after them.
std::optional<Fusion> sums_and_statistics(const Graph& graph, int node) {
  const auto whole = match<Statistics>(graph, node);
  const auto coefficients = match<BatchNormCoefficients>(graph, node);
  if (!whole && !coefficients) return std::nullopt;

  const Ports& in = graph.nodes()[node].inputs;
  const int mean = whole ? 2 : 0;
  const int producer = in[mean].node;
  const Node& sums = graph.nodes()[producer];
  if (!sums_moments(sums.op) || !ends_in(graph, producer, in[mean], in[mean + 1]) ||
      is_read_before(graph, producer, node)) {
    return std::nullopt;
  }

  const Ports replaced = all_outputs(graph, node) + all_outputs(graph, producer);
  const Ports inputs = Ports{in[mean + 2], in[mean + 3]} + sums.inputs;
  if (!whole) return Fusion{replaced, SumsAndStatistics{sums.op, coefficients->op}, inputs};
  const SumsAndStatistics::Moving moving{whole->op.mean, whole->op.variance};
  return Fusion{replaced, SumsAndStatistics{sums.op, whole->op.coefficients, moving},
                Ports{in[0], in[1], in.back()} + inputs};
}

// The statistics' gradient moves up to the sums, whose other outputs may be read before it.
std::optional<Fusion> sums_and_statistics_grad(const Graph& graph, int node) {
  const Node& sums = graph.nodes()[node];
  if (!sums_coefficients_grad(sums.op)) return std::nullopt;
  const Port dscale{node, static_cast<int>(sums.outputs.size()) - 2};
  const auto whole = match_reader<StatisticsGrad>(graph, dscale);
  const auto coefficients = match_reader<BatchNormCoefficientsGrad>(graph, dscale);
  if (!whole && !coefficients) return std::nullopt;

  const int reader = whole ? whole->node : coefficients->node;
  const Ports& in = graph.nodes()[reader].inputs;
  const Ports statistics(in.begin() + 2, in.end());
  if (!ends_in(graph, node, in[0], in[1]) || !are_ready_at(node, statistics)) return std::nullopt;
  return Fusion{all_outputs(graph, reader) + all_outputs(graph, node),
                whole ? SumsAndStatisticsGrad{sums.op, whole->op.coefficients, whole->op.moments}
                      : SumsAndStatisticsGrad{sums.op, coefficients->op},
                statistics + sums.inputs};
}

}  // namespace tic::fusion
