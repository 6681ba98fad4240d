#pragma once

#include <cstdint>

#include "kernels/formulas/host_device.h"

namespace tic::formulas {

// How two examples are mixed: they swap a box of pixels, and blend the rest.
struct Mix {
  float own_share = 1;
  float top = 0;
  float left = 0;
  float bottom = 0;  // Exclusive, as is `right`.
  float right = 0;
};

TIC_FORMULA float own_share_at(const Mix& mix, int64_t row, int64_t column) {
  const bool is_in_box =
      row >= mix.top && row < mix.bottom && column >= mix.left && column < mix.right;
  return is_in_box ? 0 : mix.own_share;
}

TIC_FORMULA float blend(float own_share, float own, float other) {
  return own_share * own + (1 - own_share) * other;
}

}  // namespace tic::formulas
