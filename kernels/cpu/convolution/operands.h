#pragma once

#include "kernels/cpu/pixel_io.h"

// What convolutions read and write, dense and depthwise alike. Weights are in TensorFlow's layout.
namespace tic::kernels::cpu {

struct Forward {
  Source x;
  const float* weights = nullptr;
  Sink y;
};

// One pass gives both gradients. A dense convolution can leave either out.
struct Backward {
  Source dy;
  Source x;                        // For dweights.
  const float* weights = nullptr;  // For dx.
  Sink dx;
  float* dweights = nullptr;
};

}  // namespace tic::kernels::cpu
