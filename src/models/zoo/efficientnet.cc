// EfficientNet, arXiv:1905.11946, and EfficientNetV2, arXiv:2104.00298, as timm builds them.

#include <cmath>
#include <span>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"
#include "models/zoo/timm_parts.h"

namespace tic {
namespace {

enum Block { kMbConv, kFusedMbConv };

struct Row {
  Block block;
  int expansion;
  int kernel;
  int stride;
  int depth;
  int repeats;
};

// clang-format off

// Table 1 of the first paper.
constexpr Row kB0[] = {
    {kMbConv, 1, 3, 1,  16, 1},
    {kMbConv, 6, 3, 2,  24, 2},
    {kMbConv, 6, 5, 2,  40, 2},
    {kMbConv, 6, 3, 2,  80, 3},
    {kMbConv, 6, 5, 1, 112, 3},
    {kMbConv, 6, 5, 2, 192, 4},
    {kMbConv, 6, 3, 1, 320, 1}};

// Its compound scaling, from B0 to B7.
struct Scaling {
  double width = 1;
  double repeats = 1;
};
constexpr Scaling kScalings[] = {
    {1.0, 1.0}, {1.0, 1.1}, {1.1, 1.2}, {1.2, 1.4}, {1.4, 1.8}, {1.6, 2.2}, {1.8, 2.6}, {2.0, 3.1}};

// Table 4 of the second.
constexpr Row kV2Small[] = {
    {kFusedMbConv, 1, 3, 1,  24,  2},
    {kFusedMbConv, 4, 3, 2,  48,  4},
    {kFusedMbConv, 4, 3, 2,  64,  4},
    {kMbConv,      4, 3, 2, 128,  6},
    {kMbConv,      6, 3, 1, 160,  9},
    {kMbConv,      6, 3, 2, 256, 15}};

constexpr Row kV2Medium[] = {
    {kFusedMbConv, 1, 3, 1,  24,  3},
    {kFusedMbConv, 4, 3, 2,  48,  5},
    {kFusedMbConv, 4, 3, 2,  80,  5},
    {kMbConv,      4, 3, 2, 160,  7},
    {kMbConv,      6, 3, 1, 176, 14},
    {kMbConv,      6, 3, 2, 304, 18},
    {kMbConv,      6, 3, 1, 512,  5}};

constexpr Row kV2Large[] = {
    {kFusedMbConv, 1, 3, 1,  32,  4},
    {kFusedMbConv, 4, 3, 2,  64,  7},
    {kFusedMbConv, 4, 3, 2,  96,  7},
    {kMbConv,      4, 3, 2, 192, 10},
    {kMbConv,      6, 3, 1, 224, 19},
    {kMbConv,      6, 3, 2, 384, 25},
    {kMbConv,      6, 3, 1, 640,  7}};

// clang-format on

Layer squeeze_excite(int64_t squeezed_depth) {
  return [=](const Scope& s, Value x) {
    const Value gates = chain(
        s / "se", x,
        {global_avg_pool(), conv("conv_reduce", squeezed_depth, {1, 1}, {.batch_norm = false}),
         conv("conv_expand", x.depth(), {1, 1}, {.activation = kSigmoid, .batch_norm = false})});
    return emit(Gate{}, {x, gates});
  };
}

// The two halves of the second paper's figure 2.
Layers branch_of(const Row& row, int64_t input_depth, Padding padding) {
  const Size kernel{row.kernel, row.kernel};
  const LayerOptions strided{.stride = row.stride, .padding = padding};
  const int64_t expanded_depth = row.expansion * input_depth;
  const auto project = [&](const char* name) {
    return conv(name, row.depth, {1, 1}, {.activation = kLinear});
  };

  if (row.block == kFusedMbConv) {
    if (row.expansion == 1) return {conv("conv", row.depth, kernel, strided)};
    return {conv("conv_exp", expanded_depth, kernel, strided), project("conv_pwl")};
  }
  const Layer filter = depthwise("conv_dw", kernel, strided);
  const Layer gate = squeeze_excite(input_depth / 4);
  if (row.expansion == 1) return {filter, gate, project("conv_pw")};
  return {conv("conv_pw", expanded_depth, {1, 1}), filter, gate, project("conv_pwl")};
}

Architecture efficientnet_of(const std::string& scope, int stem_depth, std::span<const Row> rows,
                             Scaling scaling, Origin origin) {
  const bool is_tensorflows = origin == Origin::kTensorFlow;
  const Padding padding = is_tensorflows ? kSame : kCentred;
  LayerDefaults defaults = timm::defaults_with(kSilu);
  if (is_tensorflows) defaults.batch_norm->epsilon = 1e-3F;
  const auto scaled = [&](int depth) { return mobilenet::round_depth(depth * scaling.width); };

  int64_t input_depth = scaled(stem_depth);
  const Layer stem = conv("conv_stem", input_depth, {3, 3}, {.stride = 2, .padding = padding});
  std::vector<Layers> stages;
  for (Row row : rows) {
    row.depth = scaled(row.depth);
    Layers& blocks = stages.emplace_back();
    while (blocks.size() < std::ceil(row.repeats * scaling.repeats)) {
      blocks.push_back(with_shortcut(branch_of(row, input_depth, padding), row.stride));
      input_depth = row.depth;
      row.stride = 1;
    }
  }
  const Trunk trunk = timm::trunk_of(stem, stages, {conv("conv_head", scaled(1280), {1, 1})});
  return {scope, defaults, trunk, {Head{timm::classifier}}};
}

Architecture efficientnet_v2(char size, std::span<const Row> rows) {
  return efficientnet_of(fmt::format("tf_efficientnetv2_{}", size), rows.front().depth, rows, {},
                         Origin::kTensorFlow);
}

}  // namespace

Architecture efficientnet(int b, Origin origin) {
  const std::string scope =
      fmt::format("{}efficientnet_b{}", origin == Origin::kTensorFlow ? "tf_" : "", b);
  return efficientnet_of(scope, /*stem_depth=*/32, kB0, kScalings[b], origin);
}

Architecture efficientnet_v2_small() { return efficientnet_v2('s', kV2Small); }
Architecture efficientnet_v2_medium() { return efficientnet_v2('m', kV2Medium); }
Architecture efficientnet_v2_large() { return efficientnet_v2('l', kV2Large); }

}  // namespace tic
