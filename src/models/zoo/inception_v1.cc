// Inception v1, or GoogLeNet, arXiv:1409.4842. Slim's has batch norm, 3x3 kernels where the paper
// has 5x5, and no auxiliary heads.

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using inception::kBatchNorm;
using inception::kKeepProbability;
using inception::kSmoothingPool;
using inception::mixed_block;

constexpr LayerDefaults kDefaults{.batch_norm = kBatchNorm, .weights = truncated_normal(0.01F)};

// The columns of the paper's table 1.
struct Depths {
  int conv_1x1;
  int reduce_3x3;
  int conv_3x3;
  int reduce_5x5;
  int conv_5x5;
  int pool_projection;
};

Layer halving_pool(int64_t side) { return max_pool({.size = {side, side}, .stride = 2}); }

// clang-format off

// Figure 2b.
Stage mixed(const char* name, Depths depths, const char* name_5x5 = "Conv2d_0b_3x3") {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", depths.conv_1x1, {1, 1})},
      {conv("Conv2d_0a_1x1", depths.reduce_3x3, {1, 1}),
       conv("Conv2d_0b_3x3", depths.conv_3x3, {3, 3})},
      {conv("Conv2d_0a_1x1", depths.reduce_5x5, {1, 1}), conv(name_5x5, depths.conv_5x5, {3, 3})},
      {max_pool(kSmoothingPool), conv("Conv2d_0b_1x1", depths.pool_projection, {1, 1})}});
}

Layers logits(int classes) {
  return {in_scope("Logits", {global_avg_pool(), dropout("Dropout_0b", kKeepProbability),
                              logits_conv("Conv2d_0c_1x1", classes, kHeFanIn)})};
}

}  // namespace

Architecture inception_v1() {
  const Trunk trunk = {{
      conv("Conv2d_1a_7x7", 64, {7, 7}, {.stride = 2}),
      halving_pool(3),
      conv("Conv2d_2b_1x1", 64, {1, 1}),
      conv("Conv2d_2c_3x3", 192, {3, 3}),
      halving_pool(3),  // To 28 x 28.
      mixed("Mixed_3b", { 64,  96, 128, 16,  32,  32}),
      mixed("Mixed_3c", {128, 128, 192, 32,  96,  64}),
      halving_pool(3),
      mixed("Mixed_4b", {192,  96, 208, 16,  48,  64}),
      mixed("Mixed_4c", {160, 112, 224, 24,  64,  64}),
      mixed("Mixed_4d", {128, 128, 256, 24,  64,  64}),
      mixed("Mixed_4e", {112, 144, 288, 32,  64,  64}),
      mixed("Mixed_4f", {256, 160, 320, 32, 128, 128}),
      halving_pool(2),
      mixed("Mixed_5b", {256, 160, 320, 32, 128, 128}, "Conv2d_0a_3x3"),
      mixed("Mixed_5c", {384, 192, 384, 48, 128, 128})}};
  return {"InceptionV1", kDefaults, trunk, {Head{logits}}};
}

// clang-format on

}  // namespace tic
