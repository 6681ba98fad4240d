// Slim's ResNets: v1 of arXiv:1512.03385, and v2 of arXiv:1603.05027. Unlike the papers, they
// stride in the last unit of a block, and so skip the pixels that the next block would not have
// read.

#include <array>

#include "models/layers/layers.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr LayerDefaults kDefaults{.batch_norm = BatchNorm{.decay = 0.997, .epsilon = 1e-5F}};
constexpr Window kFirstPool{.size = {3, 3}, .stride = 2};
constexpr int kExpansion = 4;

using Unit = Value (*)(const Scope& s, Value x, int width, int stride);

std::array<int, 4> units_in_blocks(int layers) {
  if (layers == 50) return {3, 4, 6, 3};
  if (layers == 101) return {3, 4, 23, 3};
  if (layers == 152) return {3, 8, 36, 3};
  ensure(layers == 200, "a ResNet has 50, 101, 152 or 200 layers");
  return {3, 24, 36, 3};
}

Value subsample(const Scope& s, Value x, int stride) {
  return stride == 1 ? x : chain(s, x, {max_pool({.size = {1, 1}, .stride = stride})});
}

// The shortcut plus the bottleneck. Both end in a convolution with the options `last`, except that
// the shortcut is `identity` itself wherever that is deep enough.
Values shortcut_and_residual(const Scope& s, Value identity, Value x, int width, int stride,
                             const LayerOptions& last) {
  const int depth = kExpansion * width;
  const Value shortcut = x.depth() == depth ? subsample(s, identity, stride)
                                            : chain(s, x, {conv("shortcut", depth, {1, 1}, last)});
  const Value residual =
      chain(s, x,
            {conv("conv1", width, {1, 1}),
             conv("conv2", width, {3, 3}, {.stride = stride, .padding = kCentred}),
             conv("conv3", depth, {1, 1}, last)});
  return {shortcut, drop_path(s, residual)};
}

// Figure 1a of the second paper: the sum is activated.
Value original_unit(const Scope& unit, Value x, int width, int stride) {
  const Scope s = unit / "bottleneck_v1";
  return emit(Add{kRelu}, shortcut_and_residual(s, x, x, width, stride, {.activation = kLinear}));
}

// Figure 1b: the input is normalized and activated, and the sum is left as it is.
Value preactivated_unit(const Scope& unit, Value x, int width, int stride) {
  const Scope s = unit / "bottleneck_v2";
  const Value activated = chain(s, x, {batch_norm("preact")});
  return emit(Add{}, shortcut_and_residual(s, x, activated, width, stride, kLinearWithBias));
}

// The first convolution and pool, and the four blocks.
Trunk trunk_of(int layers, const LayerOptions& first_conv, Unit unit) {
  Trunk trunk = {{conv("conv1", 64, {7, 7}, first_conv), max_pool(kFirstPool)}};
  for (int block = 0; const int units : units_in_blocks(layers)) {
    const int width = 64 << block++;
    for (int number = 1; number <= units; ++number) {
      const int stride = number == units && block < 4 ? 2 : 1;
      const Layer layer = [=](const Scope& s, Value x) { return unit(s, x, width, stride); };
      trunk.stages.emplace_back(in_scope(fmt::format("block{}/unit_{}", block, number), {layer}));
    }
    trunk.stages.push_back(end_point(fmt::format("block{}", block)));
  }
  return trunk;
}

Layers logits(int classes) { return {global_avg_pool(), logits_conv("logits", classes)}; }

}  // namespace

Architecture resnet_v1(int layers) {
  const Trunk trunk = trunk_of(layers, {.stride = 2, .padding = kCentred}, original_unit);
  return {fmt::format("resnet_v1_{}", layers), kDefaults, trunk, {Head{logits}}};
}

Architecture resnet_v2(int layers) {
  constexpr LayerOptions kFirstConv{
      .stride = 2, .padding = kCentred, .activation = kLinear, .batch_norm = false};
  Trunk trunk = trunk_of(layers, kFirstConv, preactivated_unit);
  trunk.stages.emplace_back("postnorm", Layers{batch_norm("postnorm")});
  return {fmt::format("resnet_v2_{}", layers), kDefaults, trunk, {Head{logits}}};
}

}  // namespace tic
