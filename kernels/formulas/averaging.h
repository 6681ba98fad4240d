#pragma once

#include <cmath>

#include "kernels/formulas/host_device.h"

namespace tic::formulas {

// As the min rate, this freezes a moving average.
constexpr float kFrozen = -1;

TIC_FORMULA float averaging_rate(float rate, float min_rate) {
  return min_rate == kFrozen ? 0 : fmaxf(rate, min_rate);
}

}  // namespace tic::formulas
