#pragma once

#include <cmath>

#include "kernels/formulas/host_device.h"
#include "kernels/formulas/sweep.h"

// Rules that scale many values by a norm of them all.
namespace tic::formulas {

// As in PyTorch's clip_grad_norm_. A norm of NaN gives 1, so that its cause can still be found.
TIC_FORMULA float clipping_factor(float max_norm, float sum_of_squares) {
  return fminf(1, max_norm / (sqrtf(sum_of_squares) + 1e-6F));
}

// The part of a flat buffer that one thread or block takes. It lies within one variable.
struct Chunk {
  Range values;
  Range norm_chunks;  // The chunks whose norms give the trust ratio. With none, the ratio is 1.
};

constexpr int64_t kMaxChunkSize = 16384;

struct Squares {
  double of_weights = 0;
  double of_direction = 0;

  TIC_FORMULA Squares& operator+=(const Squares& more) {
    of_weights += more.of_weights;
    of_direction += more.of_direction;
    return *this;
  }
};

TIC_FORMULA float trust_ratio(Squares squares) {
  if (squares.of_weights == 0 || squares.of_direction == 0) return 1;
  return sqrtf(static_cast<float>(squares.of_weights)) /
         sqrtf(static_cast<float>(squares.of_direction));
}

}  // namespace tic::formulas
