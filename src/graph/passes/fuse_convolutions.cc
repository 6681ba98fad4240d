// The rules by which a convolution absorbs the batch norms on either side of it.

#include <utility>

#include "graph/ops/basic.h"
#include "graph/ops/fused.h"
#include "graph/passes/fusion_rules.h"

namespace tic::fusion {
namespace {

// Such a convolution is bound by reading its weights, so fusion saves nothing.
bool gives_one_pixel(const TensorType& y) { return y.shape[1] * y.shape[2] == 1; }

Ports through_affine_grad(const Graph& graph, Port dy, FusedConvGrad& op) {
  if (const auto whole = match<BatchNormGrad>(graph, dy.node)) {
    op.affine_grad = whole->op.activation;
    op.through_moments = true;
    return whole->inputs;
  }
  if (const auto direct = match<AffineInputGrad>(graph, dy.node)) {
    op.affine_grad = direct->op.activation;
    return direct->inputs;
  }
  return {dy};
}

// The gradients of one convolution: what each is made from, and where it is now.
struct Gradients {
  struct Product {
    Port factor;
    Port result;
  };
  Window window;
  bool is_depthwise = false;
  std::optional<Product> dweights{};
  std::optional<Product> dx{};
};

std::optional<Gradients> match_gradients(const Graph& graph, int node) {
  if (const auto both = match<DepthwiseGrad>(graph, node)) {
    return Gradients{.window = both->op.window,
                     .is_depthwise = true,
                     .dweights = {{both->inputs[1], {node, 1}}},
                     .dx = {{both->inputs[2], {node, 0}}}};
  }
  if (const auto alone = match<ConvInputGrad>(graph, node)) {
    return Gradients{.window = alone->op.window, .dx = {{alone->inputs[1], {node, 0}}}};
  }
  const auto first = match<ConvWeightGrad>(graph, node);
  if (!first) return std::nullopt;
  Gradients found{.window = first->op.window, .dweights = {{first->inputs[1], {node, 0}}}};
  const auto second = match_reader<ConvInputGrad>(graph, first->inputs[0]);
  if (second && second->node > node && first->op.window == second->op.window &&
      second->op.input_shape == graph.type(first->inputs[1]).shape) {
    found.dx = {second->inputs[1], {second->node, 0}};
  }
  return found;
}

}  // namespace

std::optional<Fusion> convolution(const Graph& graph, int node) {
  const auto dense = match<Conv>(graph, node);
  const auto depthwise = match<Depthwise>(graph, node);
  if (!depthwise && (!dense || gives_one_pixel(graph.type({node, 0})))) return std::nullopt;

  const Ports& plain = graph.nodes()[node].inputs;
  FusedConv op{dense ? dense->op.window : depthwise->op.window, depthwise.has_value()};
  const Ports inputs = through_affine(graph, plain[0], op.affine) + Ports{plain[1]};
  Ports replaced = {{node, 0}};
  if (const auto moments = match_reader<Moments>(graph, {node, 0})) {
    op.moments = true;
    replaced += {{moments->node, 0}, {moments->node, 1}};
  }
  return Fusion{replaced, op, inputs};
}

std::optional<Fusion> convolution_grad(const Graph& graph, int node) {
  const std::optional<Gradients> plain = match_gradients(graph, node);
  if (!plain) return std::nullopt;
  const Port dy = graph.nodes()[node].inputs[0];
  if (!plain->is_depthwise && gives_one_pixel(graph.type(dy))) return std::nullopt;

  FusedConvGrad op{plain->window, plain->is_depthwise};
  Ports inputs = through_affine_grad(graph, dy, op);
  Ports replaced;
  Ports x;
  if (plain->dweights) {
    op.dweights = graph.type(plain->dweights->result).shape;
    x = through_affine(graph, plain->dweights->factor, op.affine);
    inputs += x;
    replaced = {plain->dweights->result};
  }
  if (!plain->dx) return Fusion{replaced, op, inputs};

  Port dx = plain->dx->result;
  op.dx = graph.type(dx).shape;
  inputs += {plain->dx->factor};
  Ports dropped;
  // `differentiate` adds each gradient to the sum of those that came before it.
  const auto sum = match_reader<Add>(graph, dx, 1);
  if (sum && sum->op.activation == kLinear && are_ready_at(node, {sum->inputs[0]}) &&
      has_one_reader(graph, dx)) {
    op.adds = true;
    inputs += {sum->inputs[0]};
    dropped = {std::exchange(dx, {sum->node, 0})};
  }
  const auto clamp = match_reader<AffineInputGrad>(graph, dx);
  if (!op.is_depthwise && is_clamp_grad(graph, clamp) && x == Ports{clamp->inputs[1]} &&
      has_one_reader(graph, dx)) {
    op.clamp_grad = clamp->op.activation;
    dropped += {std::exchange(dx, {clamp->node, 0})};
  }
  replaced = Ports{dx} + replaced;
  if (const auto sums = match_reader<AffineCoefficientsGrad>(graph, dx)) {
    const Ports applied(sums->inputs.begin() + 1, sums->inputs.end());
    // A kernel may take it for granted that there is only one affine before x.
    const bool is_another = op.affine && (applied != x || sums->op.activation != *op.affine);
    if (are_ready_at(node, applied) && !is_another) {
      op.coefficients_grad = sums->op.activation;
      inputs += applied;
      replaced += {{sums->node, 0}, {sums->node, 1}};
    }
  }
  if (!are_ready_at(node, inputs)) return std::nullopt;
  return Fusion{replaced, op, inputs, dropped};
}

}  // namespace tic::fusion
