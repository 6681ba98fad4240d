// MobileNet v1, arXiv:1704.04861.

#include <algorithm>

#include "models/layers/layers.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr LayerDefaults kDefaults{.activation = kRelu6,
                                  .batch_norm = BatchNorm{.decay = 0.9997, .epsilon = 0.001F},
                                  .weights = truncated_normal(0.09F)};

struct Block {
  int depth;
  int stride;
};

// Table 1 of the paper.
constexpr Block kBlocks[] = {{64, 1},  {128, 2}, {128, 1}, {256, 2}, {256, 1},  {512, 2}, {512, 1},
                             {512, 1}, {512, 1}, {512, 1}, {512, 1}, {1024, 2}, {1024, 1}};

Layers logits(int classes) {
  return {in_scope("Logits", {final_avg_pool(7), dropout("Dropout_1b", 0.999),
                              logits_conv("Conv2d_1c_1x1", classes)})};
}

}  // namespace

Architecture mobilenet_v1(double depth_multiplier, int min_depth) {
  const auto scaled = [=](int depth) {
    return std::max(static_cast<int>(depth * depth_multiplier), min_depth);
  };
  Trunk trunk = {{conv("Conv2d_0", scaled(32), {3, 3}, {.stride = 2}), end_point("Conv2d_0")}};
  for (int number = 1; const auto& [depth, stride] : kBlocks) {
    const std::string filter = fmt::format("Conv2d_{}_depthwise", number);
    const std::string project = fmt::format("Conv2d_{}_pointwise", number++);
    trunk.stages.emplace_back(filter, Layers{depthwise(filter, {3, 3}, {.stride = stride})});
    trunk.stages.emplace_back(project, Layers{conv(project, scaled(depth), {1, 1})});
  }
  return {"MobilenetV1", kDefaults, trunk, {Head{logits}}};
}

}  // namespace tic
