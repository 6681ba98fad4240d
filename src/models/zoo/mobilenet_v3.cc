// MobileNet v3, arXiv:1905.02244.

#include <span>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"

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

}  // namespace

Architecture mobilenet_v3_large(MobilenetForm form) { return mobilenet_v3(kLarge, 1280, form); }
Architecture mobilenet_v3_small(MobilenetForm form) { return mobilenet_v3(kSmall, 1024, form); }

}  // namespace tic
