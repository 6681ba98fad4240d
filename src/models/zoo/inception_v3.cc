// Inception v3, arXiv:1512.00567.

#include <algorithm>

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using namespace inception;

// clang-format off

// 35 x 35.
Value plain_block(const Scope& s, Value x, int pool_depth, const char* name_1x1 = "Conv2d_0a_1x1",
                  const char* name_5x5 = "Conv2d_0b_5x5") {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 64, {1, 1})},
      {conv(name_1x1, 48, {1, 1}), conv(name_5x5, 64, {5, 5})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3}),
       conv("Conv2d_0c_3x3", 96, {3, 3})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", pool_depth, {1, 1})}});
}

// 17 x 17 x 768, with each 7x7 factored into a 1x7 and a 7x1.
Value factored_block(const Scope& s, Value x, int width) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 192, {1, 1})},
      {conv("Conv2d_0a_1x1", width, {1, 1}), conv("Conv2d_0b_1x7", width, {1, 7}),
       conv("Conv2d_0c_7x1", 192, {7, 1})},
      {conv("Conv2d_0a_1x1", width, {1, 1}), conv("Conv2d_0b_7x1", width, {7, 1}),
       conv("Conv2d_0c_1x7", width, {1, 7}), conv("Conv2d_0d_7x1", width, {7, 1}),
       conv("Conv2d_0e_1x7", 192, {1, 7})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 192, {1, 1})}});
}

// To 8 x 8 x 1280.
Value reduction_b(const Scope& s, Value x) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_1a_3x3", 320, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_1x7", 192, {1, 7}),
       conv("Conv2d_0c_7x1", 192, {7, 1}), conv("Conv2d_1a_3x3", 192, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// 8 x 8 x 2048.
Value expanded_block(const Scope& s, Value x, const char* name_3x1) {
  return mixed_block(s, x, {
      {conv("Conv2d_0a_1x1", 320, {1, 1})},
      {conv("Conv2d_0a_1x1", 384, {1, 1}),
       side_by_side({conv("Conv2d_0b_1x3", 384, {1, 3}), conv(name_3x1, 384, {3, 1})})},
      {conv("Conv2d_0a_1x1", 448, {1, 1}), conv("Conv2d_0b_3x3", 384, {3, 3}),
       side_by_side({conv("Conv2d_0c_1x3", 384, {1, 3}), conv("Conv2d_0d_3x1", 384, {3, 1})})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 192, {1, 1})}});
}

// On small images the 5x5 kernel shrinks to its input, and its name changes with it.
Value auxiliary_logits(const Scope& s, Value x, int classes) {
  x = auxiliary_grid(s, x);
  const Size kernel{std::min<int64_t>(x.shape()[1], 5), std::min<int64_t>(x.shape()[2], 5)};
  return chain(s, x, {
      conv(fmt::format("Conv2d_2a_{}x{}", kernel.height, kernel.width), 768, kernel,
           {.padding = kValid, .weights = truncated_normal(0.01F)}),
      global_avg_pool(),  // Only acts on images larger than Slim takes.
      logits_conv("Conv2d_2b_1x1", classes, truncated_normal(0.001F))});
}

// clang-format on

}  // namespace

Heads inception_v3(const Scope& root, Value images, int classes) {
  const Scope s = (root / "InceptionV3").with({.batch_norm = kBatchNorm});
  Value x = plain_stem(s, images);
  x = plain_block(s / "Mixed_5b", x, 32);
  x = plain_block(s / "Mixed_5c", x, 64, "Conv2d_0b_1x1", "Conv_1_0c_5x5");
  x = plain_block(s / "Mixed_5d", x, 64);
  x = reduction_a(s / "Mixed_6a", x, {.k = 64, .l = 96, .m = 96, .n = 384}, "Conv2d_1a_1x1");
  x = factored_block(s / "Mixed_6b", x, 128);
  x = factored_block(s / "Mixed_6c", x, 160);
  x = factored_block(s / "Mixed_6d", x, 160);
  const Value mixed_6e = factored_block(s / "Mixed_6e", x, 192);
  x = reduction_b(s / "Mixed_7a", mixed_6e);
  x = expanded_block(s / "Mixed_7b", x, "Conv2d_0b_3x1");
  x = expanded_block(s / "Mixed_7c", x, "Conv2d_0c_3x1");

  const Value auxiliary = auxiliary_logits(s / "AuxLogits", mixed_6e, classes);
  const Value logits = chain(s / "Logits", x,
                             {final_avg_pool(8), dropout("Dropout_1b", kKeepProbability),
                              logits_conv("Conv2d_1c_1x1", classes)});
  return {{logits}, {.logits = auxiliary, .loss_weight = kAuxiliaryWeight}};
}

}  // namespace tic
