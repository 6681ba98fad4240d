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

}  // namespace

BuildModel mobilenet_v1(double depth_multiplier) {
  const auto scaled = [=](int depth) {
    return std::max(static_cast<int>(depth * depth_multiplier), 8);
  };
  return [=](const Scope& root, Value images, int classes) -> Heads {
    const Scope s = (root / "MobilenetV1").with(kDefaults);
    Value x = chain(s, images,
                    {conv("Conv2d_0", scaled(32), {3, 3}, {.stride = 2}), end_point("Conv2d_0")});
    for (int number = 1; const auto& [depth, stride] : kBlocks) {
      const std::string name = fmt::format("Conv2d_{}", number++);
      x = chain(s, x,
                {depthwise(name + "_depthwise", {3, 3}, {.stride = stride}),
                 end_point(name + "_depthwise"), conv(name + "_pointwise", scaled(depth), {1, 1}),
                 end_point(name + "_pointwise")});
    }
    return {{chain(
        s / "Logits", x,
        {final_avg_pool(7), dropout("Dropout_1b", 0.999), logits_conv("Conv2d_1c_1x1", classes)})}};
  };
}

}  // namespace tic
