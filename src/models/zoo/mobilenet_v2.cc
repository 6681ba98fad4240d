// MobileNet v2, arXiv:1801.04381.

#include <algorithm>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"

namespace tic {
namespace {

using namespace mobilenet;

struct Stage {
  int expansion;
  int depth;
  int blocks;
  int stride;
};

// Table 2 of the paper.
constexpr Stage kStages[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                             {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};

}  // namespace

BuildModel mobilenet_v2(double depth_multiplier) {
  const auto scaled = [=](int depth) { return round_depth(depth * depth_multiplier); };
  return [=](const Scope& root, Value images, int classes) -> Heads {
    const Scope s = (root / "MobilenetV2").with(defaults_with(kRelu6));
    Value x = chain(s, images, {conv("Conv", scaled(32), {3, 3}, {.stride = 2}), end_of_layer(1)});
    int index = 0;
    for (const auto& [expansion, depth, blocks, stride] : kStages) {
      for (int i = 0; i < blocks; ++i) {
        x = inverted_residual(s / block_name(index++), x,
                              {.expanded_depth = expansion * x.depth(),
                               .depth = scaled(depth),
                               .stride = i == 0 ? stride : 1});
        x = chain(s, x, {end_of_layer(index + 1)});
      }
    }
    x = chain(s, x,
              {conv("Conv_1", std::max(1280, scaled(1280)), {1, 1}), end_of_layer(index + 2)});
    return {{logits(s, x, classes)}};
  };
}

}  // namespace tic
