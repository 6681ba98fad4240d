// Inception v3, arXiv:1512.00567.

#include <algorithm>

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using namespace inception;

// clang-format off

// 35 x 35.
Stage plain_block(const char* name, int pool_depth, const char* name_1x1 = "Conv2d_0a_1x1",
                  const char* name_5x5 = "Conv2d_0b_5x5") {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", 64, {1, 1})},
      {conv(name_1x1, 48, {1, 1}), conv(name_5x5, 64, {5, 5})},
      {conv("Conv2d_0a_1x1", 64, {1, 1}), conv("Conv2d_0b_3x3", 96, {3, 3}),
       conv("Conv2d_0c_3x3", 96, {3, 3})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", pool_depth, {1, 1})}});
}

// 17 x 17 x 768, with each 7x7 factored into a 1x7 and a 7x1.
Stage factored_block(const char* name, int width) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", 192, {1, 1})},
      {conv("Conv2d_0a_1x1", width, {1, 1}), conv("Conv2d_0b_1x7", width, {1, 7}),
       conv("Conv2d_0c_7x1", 192, {7, 1})},
      {conv("Conv2d_0a_1x1", width, {1, 1}), conv("Conv2d_0b_7x1", width, {7, 1}),
       conv("Conv2d_0c_1x7", width, {1, 7}), conv("Conv2d_0d_7x1", width, {7, 1}),
       conv("Conv2d_0e_1x7", 192, {1, 7})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 192, {1, 1})}});
}

// To 8 x 8 x 1280.
Stage reduction_b() {
  return mixed_block("Mixed_7a", {
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_1a_3x3", 320, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", 192, {1, 1}), conv("Conv2d_0b_1x7", 192, {1, 7}),
       conv("Conv2d_0c_7x1", 192, {7, 1}), conv("Conv2d_1a_3x3", 192, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// 8 x 8 x 2048.
Stage expanded_block(const char* name, const char* name_3x1) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", 320, {1, 1})},
      {conv("Conv2d_0a_1x1", 384, {1, 1}),
       side_by_side({conv("Conv2d_0b_1x3", 384, {1, 3}), conv(name_3x1, 384, {3, 1})})},
      {conv("Conv2d_0a_1x1", 448, {1, 1}), conv("Conv2d_0b_3x3", 384, {3, 3}),
       side_by_side({conv("Conv2d_0c_1x3", 384, {1, 3}), conv("Conv2d_0d_3x1", 384, {3, 1})})},
      {avg_pool(kSmoothingPool), conv("Conv2d_0b_1x1", 192, {1, 1})}});
}

// clang-format on

// On small images the 5x5 kernel shrinks to its input, and its name changes with it.
Value auxiliary_conv(const Scope& s, Value x) {
  const Size kernel{std::min<int64_t>(x.shape()[1], 5), std::min<int64_t>(x.shape()[2], 5)};
  return conv(fmt::format("Conv2d_2a_{}x{}", kernel.height, kernel.width), 768, kernel,
              {.padding = kValid, .weights = truncated_normal(0.01F)})(s, x);
}

Layers auxiliary_logits(int classes) {
  return {auxiliary_conv,
          global_avg_pool(),  // Only acts on images larger than Slim takes.
          logits_conv("Conv2d_2b_1x1", classes, truncated_normal(0.001F))};
}

Layers logits(int classes) {
  return {in_scope("Logits", {final_avg_pool(8), dropout("Dropout_1b", kKeepProbability),
                              logits_conv("Conv2d_1c_1x1", classes)})};
}

}  // namespace

Architecture inception_v3() {
  const Trunk trunk = {{
      plain_stem(),
      plain_block("Mixed_5b", 32),
      plain_block("Mixed_5c", 64, "Conv2d_0b_1x1", "Conv_1_0c_5x5"),
      plain_block("Mixed_5d", 64),
      reduction_a({.k = 64, .l = 96, .m = 96, .n = 384}, "Conv2d_1a_1x1"),
      factored_block("Mixed_6b", 128),
      factored_block("Mixed_6c", 160),
      factored_block("Mixed_6d", 160),
      factored_block("Mixed_6e", 192),
      reduction_b(),
      expanded_block("Mixed_7b", "Conv2d_0b_3x1"),
      expanded_block("Mixed_7c", "Conv2d_0c_3x1"),
  }};
  return {.scope = "InceptionV3",
          .defaults = {.batch_norm = kBatchNorm},
          .trunk = trunk,
          .heads = {{logits}, auxiliary_head("Mixed_6e", auxiliary_logits)}};
}

}  // namespace tic
