#pragma once

#include "models/model.h"

// What timm's MobileNets and EfficientNets share. Scopes are timm's module names.
namespace tic::timm {

constexpr LayerDefaults defaults_with(Activation activation) {
  return {.activation = activation,
          .batch_norm = BatchNorm{.decay = 0.9, .epsilon = 1e-5F},
          .weights = kKaimingFanOut,
          .depthwise_role = VariableRole::kDecayed};
}

// With PyTorch's padding.
constexpr LayerOptions strided(int stride) { return {.stride = stride, .padding = kCentred}; }

// The stem, the blocks of each stage, whose end points are blocks_0 and so on, and the layers up to
// the end point conv_head.
Trunk trunk_of(const Layer& stem, const std::vector<Layers>& stages, const Layers& last);

Layers classifier(int classes);

}  // namespace tic::timm
