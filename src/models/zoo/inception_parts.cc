#include "models/zoo/inception_parts.h"

namespace tic::inception {

Value mixed_block(const Scope& s, Value x, const std::vector<Layers>& chains) {
  return s.end_point(s.name().substr(s.name().rfind('/') + 1), branches(s, x, chains));
}

// clang-format off

Value plain_stem(const Scope& s, Value images) {
  return chain(s, images, {
      conv("Conv2d_1a_3x3", 32, {3, 3}, kHalving),
      conv("Conv2d_2a_3x3", 32, {3, 3}, kUnpadded),
      conv("Conv2d_2b_3x3", 64, {3, 3}),
      max_pool(kHalvingPool),
      conv("Conv2d_3b_1x1", 80, {1, 1}),
      conv("Conv2d_4a_3x3", 192, {3, 3}, kUnpadded),
      max_pool(kHalvingPool)});
}

Value reduction_a(const Scope& s, Value x, ReductionDepths depths, const char* last_name) {
  return mixed_block(s, x, {
      {conv(last_name, depths.n, {3, 3}, kHalving)},
      {conv("Conv2d_0a_1x1", depths.k, {1, 1}), conv("Conv2d_0b_3x3", depths.l, {3, 3}),
       conv(last_name, depths.m, {3, 3}, kHalving)},
      {max_pool(kHalvingPool)}});
}

Value auxiliary_grid(const Scope& s, Value x) {
  return chain(s, x, {avg_pool({.size = {5, 5}, .stride = 3, .padding = kValid}),
                      conv("Conv2d_1b_1x1", 128, {1, 1})});
}

// clang-format on

}  // namespace tic::inception
