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

Value add_block(const Scope& s, Value x, const Row& row, MobilenetForm form) {
  const bool is_full = form == MobilenetForm::kFull;
  return inverted_residual(s.with(defaults_with(is_full ? row.activation : kRelu)), x,
                           {.kernel = is_full ? row.kernel : 3,
                            .expanded_depth = row.expanded_depth,
                            .depth = row.depth,
                            .stride = row.stride,
                            .squeeze_excite = is_full && row.squeeze_excite});
}

BuildModel mobilenet_v3(std::span<const Row> rows, int last_depth, MobilenetForm form) {
  const Activation activation = form == MobilenetForm::kFull ? kHardSwish : kRelu;
  return [=](const Scope& root, Value images, int classes) -> Heads {
    const Scope s = (root / "MobilenetV3").with(defaults_with(activation));
    Value x = chain(s, images, {conv("Conv", 16, {3, 3}, {.stride = 2}), end_of_layer(1)});
    int index = 0;
    for (const Row& row : rows) {
      x = add_block(s / block_name(index++), x, row, form);
      x = chain(s, x, {end_of_layer(index + 1)});
    }

    // Figure 5: the widest layer comes after the pool, where it is cheap.
    x = chain(s, x,
              {conv("Conv_1", 6 * x.depth(), {1, 1}), end_of_layer(index + 2), global_avg_pool(),
               end_of_layer(index + 3), conv("Conv_2", last_depth, {1, 1}, {.batch_norm = false}),
               end_of_layer(index + 4)});
    return {{logits(s, x, classes)}};
  };
}

}  // namespace

BuildModel mobilenet_v3_large(MobilenetForm form) { return mobilenet_v3(kLarge, 1280, form); }
BuildModel mobilenet_v3_small(MobilenetForm form) { return mobilenet_v3(kSmall, 1024, form); }

}  // namespace tic
