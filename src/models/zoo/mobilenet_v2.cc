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

constexpr int kLastDepth = 1280;

// Table 2 of the paper.
constexpr Row kRows[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                         {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};

Architecture with_depths(const std::function<int(int depth)>& scaled, int last_depth) {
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
  add_layer(trunk, conv("Conv_1", last_depth, {1, 1}));
  return {"MobilenetV2", defaults_with(kRelu6), trunk, {Head{logits}}};
}

}  // namespace

Architecture mobilenet_v2(double depth_multiplier) {
  const auto scaled = [=](int depth) { return round_depth(depth * depth_multiplier); };
  return with_depths(scaled, std::max(kLastDepth, scaled(kLastDepth)));
}

Architecture mobilenet_v2_for_ssd(double depth_multiplier, int min_depth) {
  const auto scaled = [=](int depth) {
    return std::max(round_depth(depth * depth_multiplier), min_depth);
  };
  Architecture architecture = with_depths(scaled, scaled(kLastDepth));

  // The block that halves the last map, in two parts. It has no shortcut.
  const Row& row = kRows[5];
  const int64_t expanded = int64_t{row.expansion} * scaled(kRows[4].depth);
  const auto in_block = [](const Layer& layer) {
    return Layers{in_scope("expanded_conv_13", {layer})};
  };
  std::vector<Stage>& stages = architecture.trunk.stages;
  const auto block = std::ranges::find(stages, "layer_15", &Stage::end_point);
  *block = {"layer_15",
            in_block(inverted_residual(
                {.expanded_depth = expanded, .depth = scaled(row.depth), .stride = row.stride}))};
  stages.emplace(block, "layer_15/expansion_output", in_block(conv("expand", expanded, {1, 1})));
  return architecture;
}

}  // namespace tic
