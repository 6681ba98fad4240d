#pragma once

#include "kernels/cuda/channels.h"
#include "kernels/cuda/update.h"

// Batch norm's arithmetic on its few numbers for each channel.
namespace tic::kernels::cuda {

struct Statistics {
  int64_t channels;
  PairIn moments;
  const float* gamma;
  float epsilon;
};

// With null pointers, the moving statistics are not updated.
struct MovingMoments {
  PairIn last{};
  PairOut next{};
  AveragingRate mean{};
  AveragingRate variance{};
};

void coefficients(Statistics statistics, const float* beta, MovingMoments moving, PairOut affine,
                  Stream stream);

void moments_grad(Pixels pixels, PairIn dmoments, const float* mean, PairOut slope_and_offset,
                  Stream stream);

// Gives the moments' gradients. Or, if the number of pixels is not zero, their moments_grad.
void coefficients_grad(Statistics statistics, PairIn daffine, int64_t pixels, PairOut result,
                       PairOut dgamma_and_dbeta, Stream stream);

}  // namespace tic::kernels::cuda
