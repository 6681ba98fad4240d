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

std::string block_name(int index) {
  return index == 0 ? "expanded_conv" : fmt::format("expanded_conv_{}", index);
}

Layer end_of_layer(int number) { return end_point(fmt::format("layer_{}", number)); }

Value squeeze_excite(const Scope& s, Value x) {
  const Value gates = chain(s, x,
                            {global_avg_pool(),
                             conv("Conv", round_depth(x.depth() / 4.0), {1, 1},
                                  {.activation = kRelu, .batch_norm = false}),
                             conv("Conv_1", x.depth(), {1, 1}, kLinearWithBias), hard_sigmoid()});
  return emit(Gate{}, {x, gates});
}

Value inverted_residual(const Scope& s, Value in, const Bottleneck& block) {
  Value x = chain(s, in, expand_and_filter(block, in.depth()));
  if (block.squeeze_excite) x = squeeze_excite(s / "squeeze_excite", x);
  x = chain(s, x, {conv("project", block.depth, {1, 1}, {.activation = kLinear})});
  const bool is_residual = block.shortcut && block.stride == 1 && block.depth == in.depth();
  return is_residual ? drop_path(s, x) + in : x;
}

Value logits(const Scope& s, Value x, int classes) {
  return chain(s / "Logits", x,
               {global_avg_pool(), dropout("Dropout", 0.8), logits_conv("Conv2d_1c_1x1", classes)});
}

}  // namespace tic::mobilenet
