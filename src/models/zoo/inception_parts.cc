#include "models/zoo/inception_parts.h"

namespace tic::inception {

Stage mixed_block(const std::string& name, const std::vector<Layers>& chains) {
  return {name, {in_scope(name, {branches(chains)})}};
}

// clang-format off

Stage plain_stem() {
  return {/*name=*/"", {
      conv("Conv2d_1a_3x3", 32, {3, 3}, kHalving),
      conv("Conv2d_2a_3x3", 32, {3, 3}, kUnpadded),
      conv("Conv2d_2b_3x3", 64, {3, 3}),
      max_pool(kHalvingPool),
      conv("Conv2d_3b_1x1", 80, {1, 1}),
      conv("Conv2d_4a_3x3", 192, {3, 3}, kUnpadded),
      max_pool(kHalvingPool)}};
}

Stage reduction_a(ReductionDepths depths, const char* last_name) {
  return mixed_block("Mixed_6a", {
      {conv(last_name, depths.n, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", depths.k, {1, 1}), conv("Conv2d_0b_3x3", depths.l, {3, 3}),
       conv(last_name, depths.m, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

// clang-format on

Head auxiliary_head(const std::string& from, const std::function<Layers(int classes)>& rest) {
  const auto layers = [=](int classes) -> Layers {
    return {in_scope("AuxLogits", {avg_pool({.size = {5, 5}, .stride = 3, .padding = kValid}),
                                   conv("Conv2d_1b_1x1", 128, {1, 1})}),
            in_scope("AuxLogits", rest(classes))};
  };
  return {.layers = layers, .from = from, .loss_weight = 0.4F, .is_auxiliary = true};
}

}  // namespace tic::inception
