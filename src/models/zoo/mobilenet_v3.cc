// MobileNet v3, arXiv:1905.02244, as Slim builds it and as timm does.

#include <span>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"
#include "models/zoo/timm_parts.h"

namespace tic {
namespace {

using namespace mobilenet;

struct Row {
  int kernel;
  int expanded_depth;
  int depth;
  bool squeeze_excite;
  Activation activation;
  int stride;
};

// clang-format off

// Table 1 of the paper.
constexpr Row kLarge[] = {
    {3,  16,  16, false, kRelu,      1},
    {3,  64,  24, false, kRelu,      2},
    {3,  72,  24, false, kRelu,      1},
    {5,  72,  40, true,  kRelu,      2},
    {5, 120,  40, true,  kRelu,      1},
    {5, 120,  40, true,  kRelu,      1},
    {3, 240,  80, false, kHardSwish, 2},
    {3, 200,  80, false, kHardSwish, 1},
    {3, 184,  80, false, kHardSwish, 1},
    {3, 184,  80, false, kHardSwish, 1},
    {3, 480, 112, true,  kHardSwish, 1},
    {3, 672, 112, true,  kHardSwish, 1},
    {5, 672, 160, true,  kHardSwish, 2},
    {5, 960, 160, true,  kHardSwish, 1},
    {5, 960, 160, true,  kHardSwish, 1}};

// Table 2.
constexpr Row kSmall[] = {
    {3,  16,  16, true,  kRelu,      2},
    {3,  72,  24, false, kRelu,      2},
    {3,  88,  24, false, kRelu,      1},
    {5,  96,  40, true,  kHardSwish, 2},
    {5, 240,  40, true,  kHardSwish, 1},
    {5, 240,  40, true,  kHardSwish, 1},
    {5, 120,  48, true,  kHardSwish, 1},
    {5, 144,  48, true,  kHardSwish, 1},
    {5, 288,  96, true,  kHardSwish, 2},
    {5, 576,  96, true,  kHardSwish, 1},
    {5, 576,  96, true,  kHardSwish, 1}};

// clang-format on

Layer block_of(const Row& row, MobilenetForm form) {
  const bool is_full = form == MobilenetForm::kFull;
  return with_defaults(defaults_with(is_full ? row.activation : kRelu),
                       {inverted_residual({.kernel = is_full ? row.kernel : 3,
                                           .expanded_depth = row.expanded_depth,
                                           .depth = row.depth,
                                           .stride = row.stride,
                                           .squeeze_excite = is_full && row.squeeze_excite})});
}

Architecture mobilenet_v3(std::span<const Row> rows, int last_depth, MobilenetForm form) {
  Trunk trunk;
  add_layer(trunk, conv("Conv", 16, {3, 3}, {.stride = 2}));
  for (const Row& row : rows) add_block(trunk, block_of(row, form));
  // Figure 5: the widest layer comes after the pool, where it is cheap.
  add_layer(trunk, conv("Conv_1", 6 * rows.back().depth, {1, 1}));
  add_layer(trunk, global_avg_pool());
  add_layer(trunk, conv("Conv_2", last_depth, {1, 1}, {.batch_norm = false}));
  const Activation activation = form == MobilenetForm::kFull ? kHardSwish : kRelu;
  return {"MobilenetV3", defaults_with(activation), trunk, {Head{logits}}};
}

Layer timm_block_of(const Row& row, bool expands) {
  const auto gate = [](const Scope& s, Value x) {
    return squeeze_excite(s / "se", x, {"conv_reduce", "conv_expand", 1.0F / 6});
  };
  Layers branch;
  if (expands) branch.push_back(conv("conv_pw", row.expanded_depth, {1, 1}));
  branch.push_back(depthwise("conv_dw", {row.kernel, row.kernel}, timm::strided(row.stride)));
  if (row.squeeze_excite) branch.emplace_back(gate);
  branch.push_back(
      conv(expands ? "conv_pwl" : "conv_pw", row.depth, {1, 1}, {.activation = kLinear}));
  return with_defaults(timm::defaults_with(row.activation), {with_shortcut(branch, row.stride)});
}

// A stage is the blocks of one depth.
Architecture timm_mobilenet_v3(const std::string& scope, std::span<const Row> rows,
                               int last_depth) {
  std::vector<Layers> stages;
  for (size_t k = 0; k < rows.size(); ++k) {
    if (k == 0 || rows[k].depth != rows[k - 1].depth) stages.emplace_back();
    stages.back().push_back(timm_block_of(rows[k], /*expands=*/k > 0));
  }
  stages.push_back({conv("conv", 6 * rows.back().depth, {1, 1})});
  const Trunk trunk = timm::trunk_of(
      conv("conv_stem", 16, {3, 3}, timm::strided(2)), stages,
      {global_avg_pool(), conv("conv_head", last_depth, {1, 1}, {.batch_norm = false})});
  return {scope, timm::defaults_with(kHardSwish), trunk, {Head{timm::classifier}}};
}

}  // namespace

Architecture mobilenet_v3_large(MobilenetForm form) { return mobilenet_v3(kLarge, 1280, form); }
Architecture mobilenet_v3_small(MobilenetForm form) { return mobilenet_v3(kSmall, 1024, form); }

Architecture mobilenetv3_large_100() {
  return timm_mobilenet_v3("mobilenetv3_large_100", kLarge, 1280);
}
Architecture mobilenetv3_small_100() {
  return timm_mobilenet_v3("mobilenetv3_small_100", kSmall, 1024);
}

}  // namespace tic
