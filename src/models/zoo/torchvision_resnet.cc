// ResNet v1.5, as torchvision and timm define it: the ResNet of arXiv:1512.03385, with each stride
// in a 3x3 convolution. Scopes are torchvision's module names.

#include <algorithm>
#include <array>
#include <cmath>

#include "models/layers/layers.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr LayerDefaults kDefaults{.batch_norm = BatchNorm{.decay = 0.9, .epsilon = 1e-5F},
                                  .weights = kKaimingFanOut};

using Branch = Layers (*)(int width, int stride);

// clang-format off

// The two halves of the paper's figure 5.
Layers basic(int width, int stride) {
  return {conv("conv1", width, {3, 3}, {.stride = stride, .padding = kCentred}),
          conv("conv2", width, {3, 3}, {.activation = kLinear})};
}

Layers bottleneck(int width, int stride) {
  return {conv("conv1", width, {1, 1}),
          conv("conv2", width, {3, 3}, {.stride = stride, .padding = kCentred}),
          conv("conv3", 4 * width, {1, 1}, {.activation = kLinear})};
}

struct ResnetSize {
  int layers;
  Branch branch;
  std::array<int, 4> blocks;
};

// Table 1.
constexpr ResnetSize kResnetSizes[] = {
    { 18, basic,      {2, 2,  2, 2}},
    { 34, basic,      {3, 4,  6, 3}},
    { 50, bottleneck, {3, 4,  6, 3}},
    {101, bottleneck, {3, 4, 23, 3}},
    {152, bottleneck, {3, 8, 36, 3}}};

// clang-format on

Layer residual_block(const Layers& branch, int stride) {
  return [=](const Scope& s, Value x) {
    const Value residual = chain(s, x, branch);
    if (residual.depth() != x.depth()) {
      const LayerOptions projection{.stride = stride, .activation = kLinear};
      x = chain(s / "downsample", x, {conv("0", residual.depth(), {1, 1}, projection)});
    }
    return emit(Add{kRelu}, {drop_path(s, residual), x});
  };
}

Layers logits(int classes) {
  const auto linear = [=](const Scope& s, Value x) {
    // PyTorch's default for a linear layer, in both weights and biases.
    const Initializer initializer = uniform(1 / std::sqrt(x.depth()));
    const LayerDefaults plain{.activation = kLinear, .weights = initializer, .biases = initializer};
    return conv("fc", classes, {1, 1})(s.with(plain), x);
  };
  return {global_avg_pool(), linear};
}

Architecture resnet(const std::string& scope, Branch branch, std::array<int, 4> blocks) {
  Trunk trunk = {{conv("conv1", 64, {7, 7}, {.stride = 2, .padding = kCentred}),
                  max_pool({.size = {3, 3}, .stride = 2, .padding = kCentred})}};
  for (int stage = 0; stage < 4; ++stage) {
    for (int block = 0; block < blocks[stage]; ++block) {
      const int stride = stage > 0 && block == 0 ? 2 : 1;
      trunk.stages.emplace_back(in_scope(fmt::format("layer{}/{}", stage + 1, block),
                                         {residual_block(branch(64 << stage, stride), stride)}));
    }
    trunk.stages.push_back(end_point(fmt::format("layer{}", stage + 1)));
  }
  return {scope, kDefaults, trunk, {Head{logits}}};
}

}  // namespace

Architecture torchvision_resnet(int layers) {
  const auto* size = std::ranges::find(kResnetSizes, layers, &ResnetSize::layers);
  ensure(size != std::end(kResnetSizes), "a ResNet has one of the paper's depths");
  return resnet(fmt::format("resnet{}", layers), size->branch, size->blocks);
}

}  // namespace tic
