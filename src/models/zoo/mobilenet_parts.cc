#include "models/zoo/mobilenet_parts.h"

#include <algorithm>

namespace tic::mobilenet {
namespace {

Layers expand_and_filter(const Bottleneck& block, int64_t input_depth) {
  const Size kernel{block.kernel, block.kernel};
  const LayerOptions strided{.stride = block.stride};
  if (block.fused) return {conv("expand", block.expanded_depth, kernel, strided)};

  const Layer filter = depthwise("depthwise", kernel, strided);
  if (block.expanded_depth == input_depth) return {filter};
  return {conv("expand", block.expanded_depth, {1, 1}), filter};
}

}  // namespace

int round_depth(double depth) {
  const int rounded = std::max(static_cast<int>(depth + 4) / 8 * 8, 8);
  return rounded < 0.9 * depth ? rounded + 8 : rounded;
}

Value squeeze_excite(const Scope& s, Value x, const GateStyle& style) {
  const Value gates =
      chain(s, x,
            {global_avg_pool(),
             conv(style.reducing, round_depth(x.depth() / 4.0), {1, 1},
                  {.activation = kRelu, .batch_norm = false}),
             conv(style.expanding, x.depth(), {1, 1}, kLinearWithBias), hard_sigmoid(style.sixth)});
  return emit(Gate{}, {x, gates});
}

Layer inverted_residual(const Bottleneck& block) {
  return [=](const Scope& s, Value in) {
    Layers branch = expand_and_filter(block, in.depth());
    if (block.squeeze_excite) {
      branch.emplace_back(
          [](const Scope& outer, Value x) { return squeeze_excite(outer / "squeeze_excite", x); });
    }
    branch.push_back(conv("project", block.depth, {1, 1}, {.activation = kLinear}));
    return block.shortcut ? with_shortcut(branch, block.stride)(s, in) : chain(s, in, branch);
  };
}

void add_layer(Trunk& trunk, const Layer& layer) {
  trunk.stages.emplace_back(fmt::format("layer_{}", trunk.stages.size() + 1), Layers{layer});
}

void add_block(Trunk& trunk, const Layer& block) {
  const size_t index = trunk.stages.size() - 1;  // Only the first convolution is no block.
  add_layer(trunk, in_scope(index == 0 ? "expanded_conv" : fmt::format("expanded_conv_{}", index),
                            {block}));
}

Layers logits(int classes) {
  return {in_scope("Logits", {global_avg_pool(), dropout("Dropout", 0.8),
                              logits_conv("Conv2d_1c_1x1", classes)})};
}

}  // namespace tic::mobilenet
