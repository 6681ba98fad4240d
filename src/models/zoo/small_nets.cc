// Slim's two networks for MNIST and CIFAR-10.

#include "models/layers/layers.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr Window kHalvingPool{.size = {2, 2}, .stride = 2, .padding = kValid};

}  // namespace

// clang-format off

Heads lenet(const Scope& root, Value images, int classes) {
  const Scope s = (root / "LeNet").with({.weights = truncated_normal(0.1F)});
  return {{chain(s, images, {
      conv("conv1", 32, {5, 5}), max_pool(kHalvingPool), end_point("pool1"),
      conv("conv2", 64, {5, 5}), max_pool(kHalvingPool), end_point("pool2"),
      dense("fc3", 1024), end_point("fc3"), dropout("dropout3", 0.5),
      dense("fc4", classes, {.activation = kLinear})})}};
}

// Only the two hidden dense layers are under weight decay.
Heads cifarnet(const Scope& root, Value images, int classes) {
  constexpr formulas::ResponseNorm kNorm{.radius = 4, .bias = 1, .alpha = 0.001F / 9, .beta = 0.75F};
  const Scope undecayed = (root / "CifarNet").with({.weights = truncated_normal(0.05F),
                                                    .weight_role = VariableRole::kUndecayed});
  const Scope hidden = undecayed.with({.weights = truncated_normal(0.04F), .biases = constant(0.1F)});

  Value x = chain(undecayed, images, {
      conv("conv1", 64, {5, 5}), max_pool(kHalvingPool), end_point("pool1"), local_response_norm(kNorm),
      conv("conv2", 64, {5, 5}), local_response_norm(kNorm), max_pool(kHalvingPool), end_point("pool2")});
  x = chain(hidden, x, {
      dense("fc3", 384), end_point("fc3"), dropout("dropout3", 0.5),
      dense("fc4", 192), end_point("fc4")});
  return {{chain(undecayed, x, {
      dense("logits", classes, {.activation = kLinear, .weights = truncated_normal(1.0F / 192)})})}};
}

// clang-format on

}  // namespace tic
