#pragma once

#include "kernels/cuda/channels.h"
#include "kernels/cuda/update.h"

// Batch norm's arithmetic on its few numbers for each channel. The launch that finishes a pair of
// sums can do what follows from them too.
namespace tic::kernels::cuda {

// With null pointers, the moving statistics are not updated.
struct MovingMoments {
  PairIn last{};
  PairOut next{};
  AveragingRate mean{};
  AveragingRate variance{};
};

// What is made of the moments. With null pointers, nothing.
struct Coefficients {
  const float* gamma = nullptr;
  const float* beta = nullptr;
  float epsilon = 0;
  PairOut affine{};
  MovingMoments moving{};
};

// What is made of the gradients of the scale and the shift. With null pointers, nothing.
struct CoefficientsGrad {
  PairIn moments{};
  const float* gamma = nullptr;
  float epsilon = 0;
  int64_t pixels = 0;
  // The moments' gradients. Or, if the number of pixels is not zero, their moments_grad.
  PairOut result{};
  PairOut dgamma_and_dbeta{};
};

void coefficients(int64_t channels, PairIn moments, const Coefficients& to, Stream stream);
void finish_moments(const PairSums& sums, PairOut moments, const Coefficients& then, Stream stream);

void coefficients_grad(int64_t channels, PairIn daffine, const CoefficientsGrad& to, Stream stream);
void finish_daffine(const PairSums& sums, PairOut daffine, const CoefficientsGrad& then,
                    Stream stream);

// For one sum of each "channel", whose partial sums are [block, channel].
void finish_sums(Pixels blocks, const float* partials, float* totals, Stream stream);

void moments_grad(Pixels pixels, PairIn dmoments, const float* mean, PairOut slope_and_offset,
                  Stream stream);

}  // namespace tic::kernels::cuda
