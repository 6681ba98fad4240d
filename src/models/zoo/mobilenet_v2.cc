// MobileNet v2, arXiv:1801.04381.

#include <algorithm>

#include "models/zoo/families.h"
#include "models/zoo/mobilenet_parts.h"

namespace tic {
namespace {

using namespace mobilenet;

struct Row {
  int expansion;
  int depth;
  int blocks;
  int stride;
};

// Table 2 of the paper.
constexpr Row kRows[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                         {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};

}  // namespace

Architecture mobilenet_v2(double depth_multiplier) {
  const auto scaled = [=](int depth) { return round_depth(depth * depth_multiplier); };
  Trunk trunk;
  int input_depth = scaled(32);
  add_layer(trunk, conv("Conv", input_depth, {3, 3}, {.stride = 2}));
  for (const auto& [expansion, depth, blocks, stride] : kRows) {
    for (int i = 0; i < blocks; ++i) {
      add_block(trunk, inverted_residual({.expanded_depth = expansion * input_depth,
                                          .depth = scaled(depth),
                                          .stride = i == 0 ? stride : 1}));
      input_depth = scaled(depth);
    }
  }
  add_layer(trunk, conv("Conv_1", std::max(1280, scaled(1280)), {1, 1}));
  return {"MobilenetV2", defaults_with(kRelu6), trunk, {Head{logits}}};
}

}  // namespace tic
