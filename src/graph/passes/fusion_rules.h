#pragma once

#include <algorithm>
#include <optional>

#include "graph/ops/basic.h"
#include "graph/ops/normalization.h"
#include "graph/passes/patterns.h"

// The rules of `fuse`, and their helpers.
namespace tic::fusion {

using namespace patterns;

// One op whose outputs replace those in `replaced`. It runs where the node that the rule matched
// did. The nodes that it absorbs are pruned, unless something else reads them.
struct Fusion {
  Ports replaced;
  Op op;
  Ports inputs;
  Ports dropped{};  // Values that only the replaced nodes read.
};

inline bool are_ready_at(int node, const Ports& values) {
  return std::ranges::all_of(values, [&](Port value) { return value.node < node; });
}

// The operands that give x, and the activation if they are those of an Affine.
inline Ports through_affine(const Graph& graph, Port x, std::optional<Activation>& activation) {
  const auto affine = match<Affine>(graph, x.node);
  if (!affine) return {x};
  activation = affine->op.activation;
  return affine->inputs;
}

// What Add's gradient rule makes of its clamp.
inline bool is_clamp_grad(const Graph& graph, const std::optional<Match<AffineInputGrad>>& grad) {
  const auto is_filled_with = [&](int input, float number) {
    const auto filled = match<Fill>(graph, grad->inputs[input].node);
    return filled && filled->op.value == number;
  };
  return grad && is_filled_with(2, 1) && is_filled_with(3, 0);
}

using Rule = std::optional<Fusion> (*)(const Graph& graph, int node);

std::optional<Fusion> batch_norm_grad(const Graph& graph, int node);
std::optional<Fusion> batch_norm_of_slice(const Graph& graph, int node);
std::optional<Fusion> statistics(const Graph& graph, int node);
std::optional<Fusion> statistics_grad(const Graph& graph, int node);

std::optional<Fusion> affine_add(const Graph& graph, int node);
std::optional<Fusion> affine_add_grad(const Graph& graph, int node);
std::optional<Fusion> add_all(const Graph& graph, int node);
std::optional<Fusion> concat(const Graph& graph, int node);

std::optional<Fusion> sums_and_statistics(const Graph& graph, int node);
std::optional<Fusion> sums_and_statistics_grad(const Graph& graph, int node);

std::optional<Fusion> convolution(const Graph& graph, int node);
std::optional<Fusion> convolution_grad(const Graph& graph, int node);

}  // namespace tic::fusion
