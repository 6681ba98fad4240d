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
Value add_residual(const Scope& s, Value x, const std::vector<Layers>& chains, float scale,
                   Activation activation = kRelu) {
  const Value residual =
      chain(s, branches(s, x, chains),
            {conv("Conv2d_1x1", x.depth(), {1, 1}, kLinearWithBias), scale_by(scale)});
  return emit(Add{activation}, {drop_path(s, residual), x});
}

// clang-format off

// To 35 x 35 x 320.
Value stem(const Scope& s, Value images) {
  return mixed_block(s / "Mixed_5b", plain_stem(s, images), {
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
Value reduction_b(const Scope& s, Value x) {
  return mixed_block(s, x, {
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

Value repeat(const Scope& s, Value x, const char* name, int count, const std::vector<Layers>& block,
             float scale) {
  for (int number = 1; number <= count; ++number) {
    x = add_residual(s / fmt::format("{}_{}", name, number), x, block, scale);
  }
  return x;
}

}  // namespace

Heads inception_resnet_v2(const Scope& root, Value images, int classes) {
  const Scope s = (root / "InceptionResnetV2").with(kDefaults);
  Value x = stem(s, images);
  x = repeat(s, x, "Repeat/block35", 10, block35(), /*scale=*/0.17F);
  x = reduction_a(s / "Mixed_6a", x, {.k = 256, .l = 256, .m = 384, .n = 384});
  const Value middle = repeat(s, x, "Repeat_1/block17", 20, block17(), /*scale=*/0.1F);
  x = reduction_b(s / "Mixed_7a", s.end_point("PreAuxLogits", middle));
  x = repeat(s, x, "Repeat_2/block8", 9, block8(), /*scale=*/0.2F);
  x = add_residual(s / "Block8", x, block8(), /*scale=*/1, kLinear);
  x = chain(s, x, {conv("Conv2d_7b_1x1", 1536, {1, 1}), end_point("Conv2d_7b_1x1")});

  const Layer last = dense("Logits", classes, kLinearWithBias);
  const Value auxiliary = chain(s / "AuxLogits", middle,
                                {auxiliary_grid, whole_input_conv("Conv2d_2a_5x5", 768), last});
  const Value logits =
      chain(s / "Logits", x, {global_avg_pool(), dropout("Dropout", kKeepProbability), last});
  return {{logits}, {.logits = auxiliary, .loss_weight = kAuxiliaryWeight}};
}

}  // namespace tic
