#pragma once

#include "models/model.h"

// What ConvNeXt took from the transformers. Scopes are timm's module names.
namespace tic::transformer {

constexpr LayerDefaults kDefaults{
    .activation = kLinear, .weights = normal(0.02F), .depthwise_role = VariableRole::kDecayed};

// One that cuts its input into squares of this side, and drops what is left over at the edges.
Layer patch_conv(const std::string& name, int64_t depth, int side);

// For each pixel or token on its own: four times as wide, GELU, and back.
Layer mlp(int64_t depth, std::optional<float> layer_scale);

Head linear_head(const std::string& name);

}  // namespace tic::transformer
