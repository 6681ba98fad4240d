// Inception v4: figure 9 of arXiv:1602.07261.

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using namespace inception;

constexpr LayerOptions kLogits{.activation = kLinear, .weights = kXavier, .batch_norm = false};

// clang-format off

// Figure 3: to 35 x 35 x 384.
Trunk stem() {
  return {{
      conv("Conv2d_1a_3x3", 32, {3, 3}, kHalving),
      conv("Conv2d_2a_3x3", 32, {3, 3}, kUnpadded),
      conv("Conv2d_2b_3x3", 64, {3, 3}),
      mixed_block("Mixed_3a", {
          {max_pool(kHalvingPool)},
          {conv("Conv2d_0a_3x3", 96, {3, 3}, kHalving)}}),
      mixed_block("Mixed_4a", {
          {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_1a_3x3", 96, {3, 3}, kUnpadded)},
          {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_1x7", 64, {1, 7}),
           conv("Conv2d_0c_7x1", 64, {7, 1}), conv("Conv2d_1a_3x3", 96, {3, 3}, kUnpadded)}}),
      mixed_block("Mixed_5a", {
          {conv("Conv2d_1a_3x3", 192, {3, 3}, kHalving)},
          {max_pool(kHalvingPool)}})}};
}

// Figure 4: 35 x 35 x 384.
Stage inception_a(const std::string& name) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", 96, {1, 1})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3}),
       conv("Conv2d_0c_3x3", 96, {3, 3})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 96, {1, 1})}});
}

// Figure 5: 17 x 17 x 1024.
Stage inception_b(const std::string& name) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", 384, {1, 1})},
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_1x7", 224, {1, 7}),
       conv("Conv2d_0c_7x1", 256, {7, 1})},
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_7x1", 192, {7, 1}),
       conv("Conv2d_0c_1x7", 224, {1, 7}), conv("Conv2d_0d_7x1", 224, {7, 1}),
       conv("Conv2d_0e_1x7", 256, {1, 7})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 128, {1, 1})}});
}

// Figure 8: to 8 x 8 x 1536.
Stage reduction_b() {
  return mixed_block("Mixed_7a", {
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_1a_3x3", 192, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", 256, {1, 1}), conv("Conv2d_0b_1x7", 256, {1, 7}),
       conv("Conv2d_0c_7x1", 320, {7, 1}), conv("Conv2d_1a_3x3", 320, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// Figure 6: 8 x 8 x 1536.
Stage inception_c(const std::string& name) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", 256, {1, 1})},
      {conv("Conv2d_0a_1x1", 384, {1, 1}),
       side_by_side({conv("Conv2d_0b_1x3", 256, {1, 3}), conv("Conv2d_0c_3x1", 256, {3, 1})})},
      {conv("Conv2d_0a_1x1", 384, {1, 1}), conv("Conv2d_0b_3x1", 448, {3, 1}),
       conv("Conv2d_0c_1x3", 512, {1, 3}),
       side_by_side({conv("Conv2d_0d_1x3", 256, {1, 3}), conv("Conv2d_0e_3x1", 256, {3, 1})})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 256, {1, 1})}});
}

// clang-format on

// The blocks of a grid size are lettered from b, since its reduction is a.
void add_blocks(Trunk& trunk, int number, int count, Stage (*block)(const std::string& name)) {
  for (int i = 0; i < count; ++i) {
    trunk.stages.push_back(block(fmt::format("Mixed_{}{:c}", number, 'b' + i)));
  }
}

Layers auxiliary_logits(int classes) {
  return {whole_input_conv("Conv2d_2a", 768), dense("Aux_logits", classes, kLogits)};
}

Layers logits(int classes) {
  return {in_scope("Logits", {global_avg_pool(), dropout("Dropout_1b", kKeepProbability),
                              dense("Logits", classes, kLogits)})};
}

}  // namespace

Architecture inception_v4() {
  Trunk trunk = stem();
  add_blocks(trunk, /*number=*/5, /*count=*/4, inception_a);
  trunk.stages.push_back(reduction_a({.k = 192, .l = 224, .m = 256, .n = 384}));
  add_blocks(trunk, /*number=*/6, /*count=*/7, inception_b);
  trunk.stages.push_back(reduction_b());
  add_blocks(trunk, /*number=*/7, /*count=*/3, inception_c);
  return {.scope = "InceptionV4",
          .defaults = {.batch_norm = kBatchNorm},
          .trunk = trunk,
          .heads = {{logits}, auxiliary_head("Mixed_6h", auxiliary_logits)}};
}

}  // namespace tic
