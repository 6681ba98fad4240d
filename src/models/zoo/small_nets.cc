// Slim's two networks for MNIST and CIFAR-10.

#include "models/layers/layers.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr Window kHalvingPool{.size = {2, 2}, .stride = 2, .padding = kValid};

}  // namespace

// clang-format off

Architecture lenet() {
  const Trunk trunk = {{
      conv("conv1", 32, {5, 5}), max_pool(kHalvingPool), end_point("pool1"),
      conv("conv2", 64, {5, 5}), max_pool(kHalvingPool), end_point("pool2"),
      dense("fc3", 1024), end_point("fc3")}};
  const auto logits = [](int classes) -> Layers {
    return {dropout("dropout3", 0.5), dense("fc4", classes, {.activation = kLinear})};
  };
  return {"LeNet", {.weights = truncated_normal(0.1F)}, trunk, {Head{logits}}};
}

// Only the two hidden dense layers are under weight decay.
Architecture cifarnet() {
  constexpr formulas::ResponseNorm kNorm{.radius = 4, .bias = 1, .alpha = 0.001F / 9, .beta = 0.75F};
  constexpr LayerDefaults kUndecayed{.weights = truncated_normal(0.05F),
                                     .weight_role = VariableRole::kUndecayed};
  constexpr LayerDefaults kHidden{.weights = truncated_normal(0.04F), .biases = constant(0.1F)};
  const Trunk trunk = {{
      conv("conv1", 64, {5, 5}), max_pool(kHalvingPool), end_point("pool1"), local_response_norm(kNorm),
      conv("conv2", 64, {5, 5}), local_response_norm(kNorm), max_pool(kHalvingPool), end_point("pool2"),
      with_defaults(kHidden, {dense("fc3", 384)}), end_point("fc3"), dropout("dropout3", 0.5),
      with_defaults(kHidden, {dense("fc4", 192)}), end_point("fc4")}};
  const auto logits = [](int classes) -> Layers {
    return {dense("logits", classes, {.activation = kLinear, .weights = truncated_normal(1.0F / 192)})};
  };
  return {"CifarNet", kUndecayed, trunk, {Head{logits}}};
}

// clang-format on

}  // namespace tic
