#include <cmath>

#include "kernels/cuda/channel_sums.cuh"
#include "kernels/cuda/statistics.h"

namespace tic::kernels::cuda {
namespace {

__device__ void store_coefficients(float mean, float variance, const Coefficients& to, int64_t c) {
  const double scale = to.gamma[c] / sqrt(double{variance} + to.epsilon);
  to.affine.first[c] = scale;
  to.affine.second[c] = to.beta[c] - mean * scale;
  const MovingMoments& moving = to.moving;
  if (moving.next.first == nullptr) return;
  moving.next.first[c] = moving_average_of(moving.mean, moving.last.first[c], mean);
  moving.next.second[c] = moving_average_of(moving.variance, moving.last.second[c], variance);
}

__device__ void store_slope_and_offset(double dmean, double dvariance, float mean, int64_t pixels,
                                       PairOut slope_and_offset, int64_t c) {
  const double slope = 2 * dvariance / pixels;
  slope_and_offset.first[c] = slope;
  slope_and_offset.second[c] = dmean / pixels - slope * mean;
}

__device__ void store_coefficients_grad(float dscale, float dshift, const CoefficientsGrad& to,
                                        int64_t c) {
  const float mean = to.moments.first[c];
  const double inverse_deviation = 1 / sqrt(double{to.moments.second[c]} + to.epsilon);
  const double scale = to.gamma[c] * inverse_deviation;
  const double dbeta = dshift;
  const double dgamma = (dscale - dbeta * mean) * inverse_deviation;
  to.dgamma_and_dbeta.first[c] = dgamma;
  to.dgamma_and_dbeta.second[c] = dbeta;

  const double dmean = -dbeta * scale;
  const double dvariance = -dgamma * scale * inverse_deviation / 2;
  if (to.pixels > 0) return store_slope_and_offset(dmean, dvariance, mean, to.pixels, to.result, c);
  to.result.first[c] = dmean;
  to.result.second[c] = dvariance;
}

}  // namespace

void coefficients(int64_t channels, PairIn moments, const Coefficients& to, Stream stream) {
  for_each_index(channels, stream, [=] __device__(int64_t c) {
    store_coefficients(moments.first[c], moments.second[c], to, c);
  });
}

void finish_moments(const PairSums& sums, PairOut moments, const Coefficients& then,
                    Stream stream) {
  const auto finish = [=] __device__(int64_t c, Sums<double, 2> totals) {
    const double distance = totals.of[0] / sums.pixels;
    const double spread = totals.of[1] / sums.pixels - distance * distance;
    const float mean = (sums.origin.data != nullptr ? value_at(sums.origin, c) : 0) + distance;
    const float variance = spread < 0 ? 0 : spread;
    moments.first[c] = mean;
    moments.second[c] = variance;
    if (then.gamma != nullptr) store_coefficients(mean, variance, then, c);
  };
  reduce_partials<2>(sums.blocks, sums.partials, stream, finish);
}

void coefficients_grad(int64_t channels, PairIn daffine, const CoefficientsGrad& to,
                       Stream stream) {
  for_each_index(channels, stream, [=] __device__(int64_t c) {
    store_coefficients_grad(daffine.first[c], daffine.second[c], to, c);
  });
}

void finish_daffine(const PairSums& sums, PairOut daffine, const CoefficientsGrad& then,
                    Stream stream) {
  const auto finish = [=] __device__(int64_t c, Sums<double, 2> totals) {
    const float dscale = totals.of[0];
    const float dshift = totals.of[1];
    daffine.first[c] = dscale;
    daffine.second[c] = dshift;
    if (then.gamma != nullptr) store_coefficients_grad(dscale, dshift, then, c);
  };
  reduce_partials<2>(sums.blocks, sums.partials, stream, finish);
}

void finish_sums(Pixels blocks, const float* partials, float* totals, Stream stream) {
  reduce_partials<1>(blocks, partials, stream,
                     [=] __device__(int64_t c, Sums<double, 1> sum) { totals[c] = sum.of[0]; });
}

void moments_grad(Pixels pixels, PairIn dmoments, const float* mean, PairOut slope_and_offset,
                  Stream stream) {
  for_each_index(pixels.channels, stream, [=] __device__(int64_t c) {
    store_slope_and_offset(dmoments.first[c], dmoments.second[c], mean[c], pixels.count,
                           slope_and_offset, c);
  });
}

}  // namespace tic::kernels::cuda
