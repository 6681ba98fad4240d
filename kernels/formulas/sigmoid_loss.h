#pragma once

#include <cmath>

#include "kernels/formulas/host_device.h"

// The binary cross-entropy of one logit.
namespace tic::formulas {

// The weights of the positive and the negative term.
struct BinaryTarget {
  float yes;
  float no;
};

// A threshold of zero leaves the target as it is.
TIC_FORMULA BinaryTarget binary_target(float target, float threshold, float class_weight) {
  if (threshold > 0) target = target > threshold ? 1 : 0;
  return {class_weight * target, 1 - target};
}

TIC_FORMULA float softplus(float x) { return fmaxf(x, 0) + log1pf(expf(-fabsf(x))); }

TIC_FORMULA float sigmoid_loss(float logit, BinaryTarget target) {
  return target.yes * softplus(-logit) + target.no * softplus(logit);
}

TIC_FORMULA float sigmoid_loss_slope(float logit, BinaryTarget target) {
  return target.no / (1 + expf(-logit)) - target.yes / (1 + expf(logit));
}

}  // namespace tic::formulas
