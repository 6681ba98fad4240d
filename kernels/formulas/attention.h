#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/formulas/host_device.h"

namespace tic::formulas {

// Of multi-head self-attention. A token holds the queries of all heads, then their keys, and then
// their values. The result holds each head's part in the same order.
struct AttentionShape {
  enum Part { kQueries, kKeys, kValues, kParts };

  int64_t batch;
  int64_t tokens;
  int64_t heads;
  int64_t head_depth;

  TIC_FORMULA int64_t depth() const { return heads * head_depth; }
  TIC_FORMULA int64_t first_channel(int part, int64_t head) const {
    return part * depth() + head * head_depth;
  }
  // What the product of a query and a key is multiplied by.
  TIC_FORMULA float scale() const { return 1 / sqrtf(static_cast<float>(head_depth)); }
};

}  // namespace tic::formulas
