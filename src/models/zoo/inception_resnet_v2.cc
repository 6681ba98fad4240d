// Inception-ResNet v2: figure 15 of arXiv:1602.07261. Slim's has the stem of Inception v3, and
// twice the paper's blocks.

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using namespace inception;

constexpr LayerDefaults kDefaults{
    .batch_norm = kBatchNorm, .weights = kXavier, .bias_role = VariableRole::kDecayed};

// The branches are projected back to the depth of x, and scaled down to keep training stable.
Layer residual_block(const std::vector<Layers>& chains, float scale,
                     Activation activation = kRelu) {
  return [=, mixed = branches(chains)](const Scope& s, Value x) {
    const Value residual = chain(
        s, x, {mixed, conv("Conv2d_1x1", x.depth(), {1, 1}, kLinearWithBias), scale_by(scale)});
    return emit(Add{activation}, {drop_path(s, residual), x});
  };
}

// clang-format off

// To 35 x 35 x 320.
Stage end_of_stem() {
  return mixed_block("Mixed_5b", {
      {conv("Conv2d_1x1", 96, {1, 1})},
      {conv("Conv2d_0a_1x1", 48, {1, 1}), conv("Conv2d_0b_5x5", 64, {5, 5})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3}),
       conv("Conv2d_0c_3x3", 96, {3, 3})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 64, {1, 1})}});
}

// Figure 16: 35 x 35 x 320.
std::vector<Layers> block35() {
  return {{conv("Conv2d_1x1", 32, {1, 1})},
          {conv("Conv2d_0a_1x1", 32, {1, 1}), conv("Conv2d_0b_3x3", 32, {3, 3})},
          {conv("Conv2d_0a_1x1", 32, {1, 1}), conv("Conv2d_0b_3x3", 48, {3, 3}),
           conv("Conv2d_0c_3x3", 64, {3, 3})}};
}

// Figure 17: 17 x 17 x 1088.
std::vector<Layers> block17() {
  return {{conv("Conv2d_1x1", 192, {1, 1})},
          {conv("Conv2d_0a_1x1", 128, {1, 1}), conv("Conv2d_0b_1x7", 160, {1, 7}),
           conv("Conv2d_0c_7x1", 192, {7, 1})}};
}

// Figure 18: to 8 x 8 x 2080.
Stage reduction_b() {
  return mixed_block("Mixed_7a", {
      {conv("Conv2d_0a_1x1", 256, {1, 1}), conv("Conv2d_1a_3x3", 384, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", 256, {1, 1}), conv("Conv2d_1a_3x3", 288, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", 256, {1, 1}), conv("Conv2d_0b_3x3", 288, {3, 3}),
       conv("Conv2d_1a_3x3", 320, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// Figure 19: 8 x 8 x 2080.
std::vector<Layers> block8() {
  return {{conv("Conv2d_1x1", 192, {1, 1})},
          {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_1x3", 224, {1, 3}),
           conv("Conv2d_0c_3x1", 256, {3, 1})}};
}

// clang-format on

Layer repeat(const char* name, int count, const Layer& block) {
  return [=](const Scope& s, Value x) {
    for (int k = 1; k <= count; ++k) x = block(s / fmt::format("{}_{}", name, k), x);
    return x;
  };
}

Layers auxiliary_logits(int classes) {
  return {whole_input_conv("Conv2d_2a_5x5", 768), dense("Logits", classes, kLinearWithBias)};
}

Layers logits(int classes) {
  return {in_scope("Logits", {global_avg_pool(), dropout("Dropout", kKeepProbability),
                              dense("Logits", classes, kLinearWithBias)})};
}

}  // namespace

Architecture inception_resnet_v2() {
  const Trunk trunk = {{
      plain_stem(),
      end_of_stem(),
      repeat("Repeat/block35", 10, residual_block(block35(), /*scale=*/0.17F)),
      reduction_a({.k = 256, .l = 256, .m = 384, .n = 384}),
      repeat("Repeat_1/block17", 20, residual_block(block17(), /*scale=*/0.1F)),
      end_point("PreAuxLogits"),
      reduction_b(),
      repeat("Repeat_2/block8", 9, residual_block(block8(), /*scale=*/0.2F)),
      in_scope("Block8", {residual_block(block8(), /*scale=*/1, kLinear)}),
      conv("Conv2d_7b_1x1", 1536, {1, 1}),
      end_point("Conv2d_7b_1x1"),
  }};
  return {.scope = "InceptionResnetV2",
          .defaults = kDefaults,
          .trunk = trunk,
          .heads = {{logits}, auxiliary_head("PreAuxLogits", auxiliary_logits)}};
}

}  // namespace tic
