#include <cmath>

#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/statistics.h"

namespace tic::kernels::cuda {
namespace {

__device__ void store_slope_and_offset(double dmean, double dvariance, float mean, int64_t pixels,
                                       PairOut slope_and_offset, int64_t c) {
  const double slope = 2 * dvariance / pixels;
  slope_and_offset.first[c] = slope;
  slope_and_offset.second[c] = dmean / pixels - slope * mean;
}

}  // namespace

void coefficients(Statistics statistics, const float* beta, MovingMoments moving, PairOut affine,
                  Stream stream) {
  for_each_index(statistics.channels, stream, [=] __device__(int64_t c) {
    const float mean = statistics.moments.first[c];
    const float variance = statistics.moments.second[c];
    const double scale = statistics.gamma[c] / sqrt(double{variance} + statistics.epsilon);
    affine.first[c] = scale;
    affine.second[c] = beta[c] - mean * scale;
    if (moving.next.first == nullptr) return;
    moving.next.first[c] = moving_average_of(moving.mean, moving.last.first[c], mean);
    moving.next.second[c] = moving_average_of(moving.variance, moving.last.second[c], variance);
  });
}

void moments_grad(Pixels pixels, PairIn dmoments, const float* mean, PairOut slope_and_offset,
                  Stream stream) {
  for_each_index(pixels.channels, stream, [=] __device__(int64_t c) {
    store_slope_and_offset(dmoments.first[c], dmoments.second[c], mean[c], pixels.count,
                           slope_and_offset, c);
  });
}

void coefficients_grad(Statistics statistics, PairIn daffine, int64_t pixels, PairOut result,
                       PairOut dgamma_and_dbeta, Stream stream) {
  for_each_index(statistics.channels, stream, [=] __device__(int64_t c) {
    const auto [mean, variance] = statistics.moments;
    const double inverse_deviation = 1 / sqrt(double{variance[c]} + statistics.epsilon);
    const double scale = statistics.gamma[c] * inverse_deviation;
    const double dbeta = daffine.second[c];
    const double dgamma = (daffine.first[c] - dbeta * mean[c]) * inverse_deviation;
    dgamma_and_dbeta.first[c] = dgamma;
    dgamma_and_dbeta.second[c] = dbeta;

    const double dmean = -dbeta * scale;
    const double dvariance = -dgamma * scale * inverse_deviation / 2;
    if (pixels > 0) return store_slope_and_offset(dmean, dvariance, mean[c], pixels, result, c);
    result.first[c] = dmean;
    result.second[c] = dvariance;
  });
}

}  // namespace tic::kernels::cuda
