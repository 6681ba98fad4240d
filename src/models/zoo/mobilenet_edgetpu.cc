// MobileNet for the Edge TPU. Its early blocks are fused, as dense convolutions cost little there.

#include <algorithm>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"

namespace tic {
namespace {

using namespace mobilenet;

struct Stage {
  bool fused;
  int kernel;
  int depth;
  int blocks;
  int stride;
};

// clang-format off
constexpr Stage kStages[] = {
    {true,  3,  32, 4, 2},
    {true,  3,  48, 4, 2},
    {false, 3,  96, 4, 2},
    {false, 3,  96, 4, 1},
    {false, 5, 160, 4, 2},
    {false, 3, 192, 1, 1}};
// clang-format on

}  // namespace

BuildModel mobilenet_edgetpu(double depth_multiplier) {
  const auto scaled = [=](int depth) { return round_depth(depth * depth_multiplier); };
  return [=](const Scope& root, Value images, int classes) -> Heads {
    const Scope s = (root / "MobilenetEdgeTPU").with(defaults_with(kRelu));
    Value x = chain(s, images, {conv("Conv", scaled(32), {3, 3}, {.stride = 2}), end_of_layer(1)});
    x = chain(s / block_name(0), x,
              {conv("project", scaled(16), {1, 1}, {.activation = kLinear}), end_of_layer(2)});
    int index = 1;
    for (const auto& [fused, kernel, depth, blocks, stride] : kStages) {
      for (int i = 0; i < blocks; ++i) {
        const bool is_first = i == 0;
        x = inverted_residual(s / block_name(index++), x,
                              {.kernel = kernel,
                               .expanded_depth = (is_first ? 8 : 4) * x.depth(),
                               .depth = scaled(depth),
                               .stride = is_first ? stride : 1,
                               .fused = fused,
                               .shortcut = !is_first});
        x = chain(s, x, {end_of_layer(index + 1)});
      }
    }
    x = chain(s, x,
              {conv("Conv_1", std::max(1280, scaled(1280)), {1, 1}), end_of_layer(index + 2)});
    return {{logits(s, x, classes)}};
  };
}

}  // namespace tic
