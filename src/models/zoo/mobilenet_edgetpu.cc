// MobileNet for the Edge TPU. Its early blocks are fused, as dense convolutions cost little there.

#include <algorithm>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"

namespace tic {
namespace {

using namespace mobilenet;

struct Row {
  bool fused;
  int kernel;
  int depth;
  int blocks;
  int stride;
};

// clang-format off
constexpr Row kRows[] = {
    {true,  3,  32, 4, 2},
    {true,  3,  48, 4, 2},
    {false, 3,  96, 4, 2},
    {false, 3,  96, 4, 1},
    {false, 5, 160, 4, 2},
    {false, 3, 192, 1, 1}};
// clang-format on

}  // namespace

Architecture mobilenet_edgetpu(double depth_multiplier) {
  const auto scaled = [=](int depth) { return round_depth(depth * depth_multiplier); };
  Trunk trunk;
  int input_depth = scaled(16);
  add_layer(trunk, conv("Conv", scaled(32), {3, 3}, {.stride = 2}));
  add_block(trunk, conv("project", input_depth, {1, 1}, {.activation = kLinear}));
  for (const auto& [fused, kernel, depth, blocks, stride] : kRows) {
    for (int i = 0; i < blocks; ++i) {
      const bool is_first = i == 0;
      add_block(trunk, inverted_residual({.kernel = kernel,
                                          .expanded_depth = (is_first ? 8 : 4) * input_depth,
                                          .depth = scaled(depth),
                                          .stride = is_first ? stride : 1,
                                          .fused = fused,
                                          .shortcut = !is_first}));
      input_depth = scaled(depth);
    }
  }
  add_layer(trunk, conv("Conv_1", std::max(1280, scaled(1280)), {1, 1}));
  return {"MobilenetEdgeTPU", defaults_with(kRelu), trunk, {Head{logits}}};
}

}  // namespace tic
