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

// Slim writes the fully connected layers as convolutions. On an image larger than Slim takes they
// slide, and their scores are averaged, as in section 3.2 of the VGG paper.
Architecture with_fully_connected(Architecture net, const LayerDefaults& defaults,
                                  Size first_kernel, int first_depth) {
  const Layer fc6 = conv("fc6", first_depth, first_kernel, {.padding = kValid});
  const Layer fc7 = conv("fc7", 4096, {1, 1});
  net.trunk.stages.emplace_back("fc6", Layers{with_defaults(defaults, {fc6})});
  net.trunk.stages.emplace_back("fc7",
                                Layers{with_defaults(defaults, {dropout("dropout6", 0.5), fc7})});
  net.heads.push_back({[=](int classes) -> Layers {
    return {dropout("dropout7", 0.5), with_defaults(defaults, {logits_conv("fc8", classes)}),
            global_avg_pool()};
  }});
  return net;
}

// Table 1 of arXiv:1409.1556.
Architecture vgg(const std::string& scope, std::array<int, 5> convs_in_stages) {
  constexpr int kDepths[] = {64, 128, 256, 512, 512};
  Trunk trunk;
  for (int stage = 0; stage < 5; ++stage) {
    for (int number = 1; number <= convs_in_stages[stage]; ++number) {
      const std::string name = fmt::format("conv{0}/conv{0}_{1}", stage + 1, number);
      trunk.stages.emplace_back(conv(name, kDepths[stage], {3, 3}));
    }
    trunk.stages.emplace_back(fmt::format("pool{}", stage + 1), Layers{max_pool(kHalvingPool)});
  }
  return with_fully_connected({scope, kXavierLayers, trunk}, kXavierLayers, {7, 7}, 4096);
}

}  // namespace

// clang-format off

// The single tower of arXiv:1404.5997.
Architecture alexnet_v2() {
  constexpr LayerDefaults kConvolutions{.weights = kXavier, .biases = constant(0.1F)};
  const Trunk trunk = {{
      conv("conv1", 64, {11, 11}, {.stride = 4, .padding = kValid}), max_pool(kOverlappingPool),
      end_point("pool1"),
      conv("conv2", 192, {5, 5}), max_pool(kOverlappingPool), end_point("pool2"),
      conv("conv3", 384, {3, 3}),
      conv("conv4", 384, {3, 3}),
      conv("conv5", 256, {3, 3}), max_pool(kOverlappingPool), end_point("pool5")}};
  return with_fully_connected({"alexnet_v2", kConvolutions, trunk}, kWideLayers, {5, 5}, 4096);
}

// The fast model of arXiv:1312.6229.
Architecture overfeat() {
  const Trunk trunk = {{
      conv("conv1", 64, {11, 11}, {.stride = 4, .padding = kValid}), max_pool(kHalvingPool),
      end_point("pool1"),
      conv("conv2", 256, {5, 5}, {.padding = kValid}), max_pool(kHalvingPool), end_point("pool2"),
      conv("conv3", 512, {3, 3}),
      conv("conv4", 1024, {3, 3}),
      conv("conv5", 1024, {3, 3}), max_pool(kHalvingPool), end_point("pool5")}};
  return with_fully_connected({"overfeat", kXavierLayers, trunk}, kWideLayers, {6, 6}, 3072);
}

// clang-format on

Architecture vgg_a() { return vgg("vgg_a", {1, 1, 2, 2, 2}); }
Architecture vgg_16() { return vgg("vgg_16", {2, 2, 3, 3, 3}); }
Architecture vgg_19() { return vgg("vgg_19", {2, 2, 4, 4, 4}); }

}  // namespace tic
