#include "models/zoo/transformer_parts.h"

namespace tic::transformer {

Layer patch_conv(const std::string& name, int64_t depth, int side) {
  return conv(name, depth, {side, side}, {.stride = side, .padding = kValid});
}

Layer mlp(int64_t depth, std::optional<float> layer_scale) {
  return in_scope("mlp", {conv("fc1", 4 * depth, {1, 1}, {.activation = kGelu}),
                          conv("fc2", depth, {1, 1}, {.layer_scale = layer_scale})});
}

// timm has no dropout unless it is asked for, as with --dropout_keep_prob.
Head linear_head(const std::string& name) {
  return {[=](int classes) { return Layers{dropout("dropout", 1), logits_conv(name, classes)}; }};
}

}  // namespace tic::transformer
