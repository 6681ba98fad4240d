// ConvNeXt, arXiv:2201.03545, as timm builds it.

#include <array>

#include "base/named.h"
#include "models/zoo/families.h"
#include "models/zoo/transformer_parts.h"

namespace tic {
namespace {

using namespace transformer;

struct ConvNextSize {
  std::string_view name;
  int64_t first_depth;  // Each stage doubles it.
  std::array<int, 4> blocks;
};

// clang-format off

// The paper's section 3, and timm's four smaller ones.
constexpr ConvNextSize kSizes[] = {
    {"convnext_atto",   40, {2, 2,  6, 2}},
    {"convnext_femto",  48, {2, 2,  6, 2}},
    {"convnext_pico",   64, {2, 2,  6, 2}},
    {"convnext_nano",   80, {2, 2,  8, 2}},
    {"convnext_tiny",   96, {3, 3,  9, 3}},
    {"convnext_small",  96, {3, 3, 27, 3}},
    {"convnext_base",  128, {3, 3, 27, 3}},
    {"convnext_large", 192, {3, 3, 27, 3}}};

// Figure 4.
Layer block(int64_t depth) {
  return with_shortcut({depthwise("conv_dw", {7, 7}),
                        layer_norm("norm"),
                        mlp(depth, /*layer_scale=*/1e-6F)});
}

// clang-format on

}  // namespace

Architecture convnext(std::string_view name) {
  const ConvNextSize& size = find_named(kSizes, name, "model_name");
  Trunk trunk = {{in_scope("stem", {patch_conv("0", size.first_depth, 4), layer_norm("1")})}};
  for (int stage = 0; stage < 4; ++stage) {
    const int64_t depth = size.first_depth << stage;
    if (stage > 0) {
      trunk.stages.emplace_back(in_scope(fmt::format("stages/{}/downsample", stage),
                                         {layer_norm("0"), patch_conv("1", depth, 2)}));
    }
    for (int index = 0; index < size.blocks[stage]; ++index) {
      trunk.stages.emplace_back(
          in_scope(fmt::format("stages/{}/blocks/{}", stage, index), {block(depth)}));
    }
    trunk.stages.push_back(end_point(fmt::format("stages_{}", stage)));
  }
  trunk.stages.emplace_back("head_norm", Layers{global_avg_pool(), layer_norm("head/norm")});
  return {std::string(name), kDefaults, trunk, {linear_head("head/fc")}};
}

}  // namespace tic
