// Inception v2, or BN-Inception, arXiv:1502.03167.

#include "models/zoo/families.h"
#include "models/zoo/inception_parts.h"

namespace tic {
namespace {

using inception::kBatchNorm;
using inception::kKeepProbability;
using inception::kSmoothingPool;
using inception::mixed_block;

// The first layer alone has a bias, and is not under weight decay.
constexpr LayerDefaults kFirstLayer{.weights = truncated_normal(1),
                                    .weight_role = VariableRole::kUndecayed};
constexpr LayerOptions kReducing{.weights = truncated_normal(0.09F)};
constexpr LayerOptions kAfterPool{.weights = truncated_normal(0.1F)};
constexpr Window kHalvingPool{.size = {3, 3}, .stride = 2};

// A 1x1 convolution, and the 3x3 ones that follow it.
struct Tower {
  int reduce;
  int depth;
};

// clang-format off

// The arguments are the columns of the paper's figure 5.
Stage mixed(const char* name, int depth_1x1, Tower single, Tower twice,
            Layer (*pool)(const Window&), int pool_depth) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", depth_1x1, {1, 1})},
      {conv("Conv2d_0a_1x1", single.reduce, {1, 1}, kReducing),
       conv("Conv2d_0b_3x3", single.depth, {3, 3})},
      {conv("Conv2d_0a_1x1", twice.reduce, {1, 1}, kReducing),
       conv("Conv2d_0b_3x3", twice.depth, {3, 3}), conv("Conv2d_0c_3x3", twice.depth, {3, 3})},
      {pool(kSmoothingPool), conv("Conv2d_0b_1x1", pool_depth, {1, 1}, kAfterPool)}});
}

Stage halve(const char* name, Tower single, Tower twice) {
  return mixed_block(name, {
      {conv("Conv2d_0a_1x1", single.reduce, {1, 1}, kReducing),
       conv("Conv2d_1a_3x3", single.depth, {3, 3}, {.stride = 2})},
      {conv("Conv2d_0a_1x1", twice.reduce, {1, 1}, kReducing),
       conv("Conv2d_0b_3x3", twice.depth, {3, 3}),
       conv("Conv2d_1a_3x3", twice.depth, {3, 3}, {.stride = 2})},
      {max_pool(kHalvingPool)}});
}

Layers logits(int classes) {
  return {in_scope("Logits", {final_avg_pool(7), dropout("Dropout_1b", kKeepProbability),
                              logits_conv("Conv2d_1c_1x1", classes)})};
}

}  // namespace

Architecture inception_v2() {
  const Trunk trunk = {{
      with_defaults(kFirstLayer, {
          separable("Conv2d_1a_7x7", 64, {7, 7}, /*multiplier=*/8, {.stride = 2})}),
      max_pool(kHalvingPool),
      conv("Conv2d_2b_1x1", 64, {1, 1}, kAfterPool),
      conv("Conv2d_2c_3x3", 192, {3, 3}),
      max_pool(kHalvingPool),  // To 28 x 28.
      mixed("Mixed_3b",  64, { 64,  64}, { 64,  96}, avg_pool,  32),
      mixed("Mixed_3c",  64, { 64,  96}, { 64,  96}, avg_pool,  64),
      halve("Mixed_4a",      {128, 160}, { 64,  96}),
      mixed("Mixed_4b", 224, { 64,  96}, { 96, 128}, avg_pool, 128),
      mixed("Mixed_4c", 192, { 96, 128}, { 96, 128}, avg_pool, 128),
      mixed("Mixed_4d", 160, {128, 160}, {128, 160}, avg_pool,  96),
      mixed("Mixed_4e",  96, {128, 192}, {160, 192}, avg_pool,  96),
      halve("Mixed_5a",      {128, 192}, {192, 256}),
      mixed("Mixed_5b", 352, {192, 320}, {160, 224}, avg_pool, 128),
      mixed("Mixed_5c", 352, {192, 320}, {192, 224}, max_pool, 128)}};
  return {"InceptionV2", {.batch_norm = kBatchNorm}, trunk, {Head{logits}}};
}

// clang-format on

}  // namespace tic
