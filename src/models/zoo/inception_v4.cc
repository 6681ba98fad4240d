// Inception v4: figure 9 of arXiv:1602.07261.

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using namespace inception;

constexpr LayerOptions kLogits{.activation = kLinear, .weights = kXavier, .batch_norm = false};

// clang-format off

// Figure 3: to 35 x 35 x 384.
Value stem(const Scope& s, Value images) {
  Value x = chain(s, images, {
      conv("Conv2d_1a_3x3", 32, {3, 3}, kHalving),
      conv("Conv2d_2a_3x3", 32, {3, 3}, kUnpadded),
      conv("Conv2d_2b_3x3", 64, {3, 3})});
  x = mixed_block(s / "Mixed_3a", x, {
      {max_pool(kHalvingPool)},
      {conv("Conv2d_0a_3x3", 96, {3, 3}, kHalving)}});
  x = mixed_block(s / "Mixed_4a", x, {
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_1a_3x3", 96, {3, 3}, kUnpadded)},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_1x7", 64, {1, 7}),
       conv("Conv2d_0c_7x1", 64, {7, 1}), conv("Conv2d_1a_3x3", 96, {3, 3}, kUnpadded)}});
  return mixed_block(s / "Mixed_5a", x, {
      {conv("Conv2d_1a_3x3", 192, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// Figure 4: 35 x 35 x 384.
Value inception_a(const Scope& s, Value x) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 96, {1, 1})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3}),
       conv("Conv2d_0c_3x3", 96, {3, 3})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 96, {1, 1})}});
}

// Figure 5: 17 x 17 x 1024.
Value inception_b(const Scope& s, Value x) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 384, {1, 1})},
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_1x7", 224, {1, 7}),
       conv("Conv2d_0c_7x1", 256, {7, 1})},
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_7x1", 192, {7, 1}),
       conv("Conv2d_0c_1x7", 224, {1, 7}), conv("Conv2d_0d_7x1", 224, {7, 1}),
       conv("Conv2d_0e_1x7", 256, {1, 7})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 128, {1, 1})}});
}

// Figure 8: to 8 x 8 x 1536.
Value reduction_b(const Scope& s, Value x) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_1a_3x3", 192, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", 256, {1, 1}), conv("Conv2d_0b_1x7", 256, {1, 7}),
       conv("Conv2d_0c_7x1", 320, {7, 1}), conv("Conv2d_1a_3x3", 320, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// Figure 6: 8 x 8 x 1536.
Value inception_c(const Scope& s, Value x) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 256, {1, 1})},
      {conv("Conv2d_0a_1x1", 384, {1, 1}),
       side_by_side({conv("Conv2d_0b_1x3", 256, {1, 3}), conv("Conv2d_0c_3x1", 256, {3, 1})})},
      {conv("Conv2d_0a_1x1", 384, {1, 1}), conv("Conv2d_0b_3x1", 448, {3, 1}),
       conv("Conv2d_0c_1x3", 512, {1, 3}),
       side_by_side({conv("Conv2d_0d_1x3", 256, {1, 3}), conv("Conv2d_0e_3x1", 256, {3, 1})})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 256, {1, 1})}});
}

// clang-format on

// The blocks of a stage are lettered from b, since its reduction is a.
Value repeat(const Scope& s, Value x, int stage, int count, const Layer& block) {
  for (int i = 0; i < count; ++i) {
    x = block(s / fmt::format("Mixed_{}{:c}", stage, 'b' + i), x);
  }
  return x;
}

}  // namespace

Heads inception_v4(const Scope& root, Value images, int classes) {
  const Scope s = (root / "InceptionV4").with({.batch_norm = kBatchNorm});
  Value x = stem(s, images);
  x = repeat(s, x, /*stage=*/5, /*count=*/4, inception_a);
  x = reduction_a(s / "Mixed_6a", x, {.k = 192, .l = 224, .m = 256, .n = 384});
  const Value mixed_6h = repeat(s, x, /*stage=*/6, /*count=*/7, inception_b);
  x = reduction_b(s / "Mixed_7a", mixed_6h);
  x = repeat(s, x, /*stage=*/7, /*count=*/3, inception_c);

  const Value auxiliary = chain(
      s / "AuxLogits", mixed_6h,
      {auxiliary_grid, whole_input_conv("Conv2d_2a", 768), dense("Aux_logits", classes, kLogits)});
  const Value logits = chain(s / "Logits", x,
                             {global_avg_pool(), dropout("Dropout_1b", kKeepProbability),
                              dense("Logits", classes, kLogits)});
  return {{logits}, {.logits = auxiliary, .loss_weight = kAuxiliaryWeight}};
}

}  // namespace tic
