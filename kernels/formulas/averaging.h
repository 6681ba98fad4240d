#pragma once

#include <cmath>

#include "kernels/formulas/host_device.h"

namespace tic::formulas {

// As a least rate, it keeps a moving average where it is.
constexpr float kStayPut = -1;

TIC_FORMULA float averaging_rate(float rate, float least_rate) {
  return least_rate == kStayPut ? 0 : fmaxf(rate, least_rate);
}

}  // namespace tic::formulas
