// The convolutional MobileNetV4s, arXiv:2404.10518, as timm builds them.

#include <span>

#include "models/zoo/families.h"
#include "models/zoo/timm_parts.h"

namespace tic {
namespace {

// Figure 4's universal inverted bottleneck: a depthwise convolution may come before the expansion,
// and one after it. A block with a stride starts a stage.
struct UniversalRow {
  int first_kernel;  // Zero for none.
  int middle_kernel;
  int expansion;
  int depth;
  int stride;
  int repeats = 1;
};

// clang-format off

constexpr UniversalRow kV4Small[] = {
    {5, 5, 3,  96, 2},
    {0, 3, 2,  96, 1, 4},
    {3, 0, 4,  96, 1},
    {3, 3, 6, 128, 2},
    {5, 5, 4, 128, 1},
    {0, 5, 4, 128, 1},
    {0, 5, 3, 128, 1},
    {0, 3, 4, 128, 1, 2}};

constexpr UniversalRow kV4Medium[] = {
    {3, 5, 4,  80, 2},
    {3, 3, 2,  80, 1},
    {3, 5, 6, 160, 2},
    {3, 3, 4, 160, 1, 2},
    {3, 5, 4, 160, 1},
    {3, 3, 4, 160, 1},
    {3, 0, 4, 160, 1},
    {0, 0, 2, 160, 1},
    {3, 0, 4, 160, 1},
    {5, 5, 6, 256, 2},
    {5, 5, 4, 256, 1},
    {3, 5, 4, 256, 1, 2},
    {0, 0, 4, 256, 1},
    {3, 0, 4, 256, 1},
    {3, 5, 2, 256, 1},
    {5, 5, 4, 256, 1},
    {0, 0, 4, 256, 1, 2},
    {5, 0, 2, 256, 1}};

constexpr UniversalRow kV4Large[] = {
    {3, 5, 4,  96, 2},
    {3, 3, 4,  96, 1},
    {3, 5, 4, 192, 2},
    {3, 3, 4, 192, 1, 3},
    {3, 5, 4, 192, 1},
    {5, 3, 4, 192, 1, 5},
    {3, 0, 4, 192, 1},
    {5, 5, 4, 512, 2},
    {5, 5, 4, 512, 1, 3},
    {5, 0, 4, 512, 1},
    {5, 3, 4, 512, 1},
    {5, 0, 4, 512, 1, 2},
    {5, 3, 4, 512, 1},
    {5, 5, 4, 512, 1},
    {5, 0, 4, 512, 1, 3}};

// clang-format on

Layer universal_bottleneck(const UniversalRow& row) {
  const auto expand = [=](const Scope& s, Value x) {
    return conv("pw_exp/conv", row.expansion * x.depth(), {1, 1})(s, x);
  };
  Layers branch;
  if (const int side = row.first_kernel; side > 0) {
    branch.push_back(depthwise("dw_start/conv", {side, side}, {.activation = kLinear}));
  }
  branch.emplace_back(expand);
  if (const int side = row.middle_kernel; side > 0) {
    branch.push_back(depthwise("dw_mid/conv", {side, side}, timm::strided(row.stride)));
  }
  branch.push_back(conv("pw_proj/conv", row.depth, {1, 1}, {.activation = kLinear}));
  return with_shortcut(branch, row.stride);
}

// At the first, large sizes a dense convolution is faster than a depthwise one.
Layer fused_bottleneck(int expanded_depth, int depth) {
  return with_shortcut({conv("conv_exp", expanded_depth, {3, 3}, timm::strided(2)),
                        conv("conv_pwl", depth, {1, 1}, {.activation = kLinear})},
                       /*stride=*/2);
}

Layers plain_stage(int expanded_depth, int depth) {
  return {conv("conv", expanded_depth, {3, 3}, timm::strided(2)), conv("conv", depth, {1, 1})};
}

Architecture mobilenet_v4(const std::string& scope, int stem_depth, std::vector<Layers> stages,
                          std::span<const UniversalRow> rows) {
  for (const UniversalRow& row : rows) {
    if (row.stride > 1) stages.emplace_back();
    stages.back().insert(stages.back().end(), row.repeats, universal_bottleneck(row));
  }
  stages.push_back({conv("conv", 960, {1, 1})});
  const Trunk trunk = timm::trunk_of(conv("conv_stem", stem_depth, {3, 3}, timm::strided(2)),
                                     stages, {global_avg_pool(), conv("conv_head", 1280, {1, 1})});
  return {scope, timm::defaults_with(kRelu), trunk, {Head{timm::classifier}}};
}

}  // namespace

Architecture mobilenetv4_conv_small() {
  return mobilenet_v4("mobilenetv4_conv_small", 32, {plain_stage(32, 32), plain_stage(96, 64)},
                      kV4Small);
}

Architecture mobilenetv4_conv_medium() {
  return mobilenet_v4("mobilenetv4_conv_medium", 32, {{fused_bottleneck(128, 48)}}, kV4Medium);
}

Architecture mobilenetv4_conv_large() {
  return mobilenet_v4("mobilenetv4_conv_large", 24, {{fused_bottleneck(96, 48)}}, kV4Large);
}

}  // namespace tic
