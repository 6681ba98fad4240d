// The plain stacks of convolutions from before batch norm: AlexNet, OverFeat and VGG.

#include <array>

#include "models/layers/layers.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr Window kHalvingPool{.size = {2, 2}, .stride = 2, .padding = kValid};
constexpr Window kOverlappingPool{.size = {3, 3}, .stride = 2, .padding = kValid};

constexpr LayerDefaults kXavierLayers{.weights = kXavier};
constexpr LayerDefaults kWideLayers{.weights = truncated_normal(0.005F), .biases = constant(0.1F)};

// clang-format off

// Slim writes the fully connected layers as convolutions. On an image larger than Slim takes they
// slide, and their scores are averaged, as in section 3.2 of the VGG paper.
Heads fully_connected(const Scope& s, Value x, Size first_kernel, int first_depth, int classes) {
  return {{chain(s, x, {
      conv("fc6", first_depth, first_kernel, {.padding = kValid}), end_point("fc6"),
      dropout("dropout6", 0.5),
      conv("fc7", 4096, {1, 1}), end_point("fc7"), dropout("dropout7", 0.5),
      logits_conv("fc8", classes), global_avg_pool()})}};
}

// Table 1 of arXiv:1409.1556.
Heads vgg(const Scope& named, Value x, int classes, std::array<int, 5> convs_in_stages) {
  constexpr int kDepths[] = {64, 128, 256, 512, 512};
  const Scope s = named.with(kXavierLayers);
  for (int stage = 0; stage < 5; ++stage) {
    for (int number = 1; number <= convs_in_stages[stage]; ++number) {
      const std::string name = fmt::format("conv{0}/conv{0}_{1}", stage + 1, number);
      x = chain(s, x, {conv(name, kDepths[stage], {3, 3})});
    }
    x = chain(s, x, {max_pool(kHalvingPool), end_point(fmt::format("pool{}", stage + 1))});
  }
  return fully_connected(s, x, {7, 7}, 4096, classes);
}

}  // namespace

// The single tower of arXiv:1404.5997.
Heads alexnet_v2(const Scope& root, Value images, int classes) {
  const Scope s = (root / "alexnet_v2").with({.weights = kXavier, .biases = constant(0.1F)});
  const Value x = chain(s, images, {
      conv("conv1", 64, {11, 11}, {.stride = 4, .padding = kValid}), max_pool(kOverlappingPool),
      end_point("pool1"),
      conv("conv2", 192, {5, 5}), max_pool(kOverlappingPool), end_point("pool2"),
      conv("conv3", 384, {3, 3}),
      conv("conv4", 384, {3, 3}),
      conv("conv5", 256, {3, 3}), max_pool(kOverlappingPool), end_point("pool5")});
  return fully_connected(s.with(kWideLayers), x, {5, 5}, 4096, classes);
}

// The fast model of arXiv:1312.6229.
Heads overfeat(const Scope& root, Value images, int classes) {
  const Scope s = (root / "overfeat").with(kXavierLayers);
  const Value x = chain(s, images, {
      conv("conv1", 64, {11, 11}, {.stride = 4, .padding = kValid}), max_pool(kHalvingPool),
      end_point("pool1"),
      conv("conv2", 256, {5, 5}, {.padding = kValid}), max_pool(kHalvingPool), end_point("pool2"),
      conv("conv3", 512, {3, 3}),
      conv("conv4", 1024, {3, 3}),
      conv("conv5", 1024, {3, 3}), max_pool(kHalvingPool), end_point("pool5")});
  return fully_connected(s.with(kWideLayers), x, {6, 6}, 3072, classes);
}

// clang-format on

Heads vgg_a(const Scope& root, Value images, int classes) {
  return vgg(root / "vgg_a", images, classes, {1, 1, 2, 2, 2});
}

Heads vgg_16(const Scope& root, Value images, int classes) {
  return vgg(root / "vgg_16", images, classes, {2, 2, 3, 3, 3});
}

Heads vgg_19(const Scope& root, Value images, int classes) {
  return vgg(root / "vgg_19", images, classes, {2, 2, 4, 4, 4});
}

}  // namespace tic
