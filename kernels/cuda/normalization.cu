#include "kernels/cuda/channels.cuh"
#include "kernels/cuda/normalization.h"

namespace tic::kernels::cuda {
namespace {

// Measured from the first pixel, so that a mean far from zero costs the variance no digits.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    moments_kernel(Pixels pixels, ImageIn z, float* partials) {
  const int64_t c = thread_channel<Pack>();
  LanesOf<Pack> sums[2] = {};
  if (c < pixels.channels) {
    const LanesOf<Pack> origin = load<Pack>(z, 0, c);
    grid_stride_pixels(pixels.count, [&](int64_t pixel) {
      const LanesOf<Pack> values = load<Pack>(z, pixel, c);
      const auto distance = make_lanes<Pack::kLanes>([&](int k) { return values[k] - origin[k]; });
      sums[0] += distance;
      add_products(sums[1], distance, distance);
    });
  }
  store_partial(sums, pixels.channels, partials);
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    affine_kernel(Pixels pixels, AppliedAffine applied, Residual residual, ImageOut y) {
  const int64_t c = thread_channel<Pack>();
  if (c >= pixels.channels) return;
  const PackAffine<Pack> affine(applied.affine, c);
  grid_stride_pixels(pixels.count, [&](int64_t pixel) {
    LanesOf<Pack> values = affine(load<Pack>(applied.z, pixel, c));
    if (residual.values.data != nullptr) {
      values += load<Pack>(residual.values, pixel, c);
      for (float& value : values.of) value = clamp_to_bounds(residual.activation, value);
    }
    store<Pack>(values, y, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    affine_input_grad_kernel(Pixels pixels, GradientIn in, ImageOut dz) {
  const int64_t c = thread_channel<Pack>();
  if (c >= pixels.channels) return;
  const PackGradient<Pack> gradient(in, c);
  grid_stride_pixels(pixels.count,
                     [&](int64_t pixel) { store<Pack>(gradient.at(pixel), dz, pixel, c); });
}

template <typename Pack>
__device__ LanesOf<Pack> back_through_sum(const SumGradient& sum, int64_t pixel, int64_t c) {
  LanesOf<Pack> gradient = load<Pack>(sum.dy, pixel, c);
  if (sum.addend.data != nullptr) gradient += load<Pack>(sum.addend, pixel, c);
  if (sum.y.values.data != nullptr) {
    const LanesOf<Pack> y = load<Pack>(sum.y.values, pixel, c);
    for (int k = 0; k < Pack::kLanes; ++k) gradient[k] *= slope(sum.y.activation, y[k]);
  }
  return sum.dsum.data != nullptr ? store<Pack>(gradient, sum.dsum, pixel, c) : gradient;
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    affine_coefficients_grad_kernel(Pixels pixels, SumGradient gradient, AppliedAffine applied,
                                    float* partials) {
  const int64_t c = thread_channel<Pack>();
  LanesOf<Pack> sums[2] = {};
  if (c < pixels.channels) {
    const PackAffine<Pack> affine(applied.affine, c);
    grid_stride_pixels(pixels.count, [&](int64_t pixel) {
      const LanesOf<Pack> z = load<Pack>(applied.z, pixel, c);
      affine.add_gradients(back_through_sum<Pack>(gradient, pixel, c), z, sums);
    });
  }
  store_partial(sums, pixels.channels, partials);
}

}  // namespace

void finish_moments(Pixels blocks, const float* partials, int64_t pixels, ImageIn origin,
                    PairOut moments, Stream stream) {
  reduce_partials<2>(blocks, partials, stream, [=] __device__(int64_t c, Sums<double, 2> sums) {
    const double distance = sums.of[0] / pixels;
    const double variance = sums.of[1] / pixels - distance * distance;
    moments.first[c] = (origin.data != nullptr ? value_at(origin, c) : 0) + distance;
    moments.second[c] = variance < 0 ? 0 : variance;
  });
}

void finish_sums(Pixels blocks, const float* partials, PairOut sums, Stream stream) {
  reduce_partials<2>(blocks, partials, stream, [=] __device__(int64_t c, Sums<double, 2> totals) {
    sums.first[c] = totals.of[0];
    sums.second[c] = totals.of[1];
  });
}

size_t pair_sums_scratch_bytes(Pixels pixels) { return partials_bytes(pixels, 2); }

void moments(Pixels pixels, ImageIn z, PairOut moments, std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  with_pack(pixels.channels, {z}, [&]<typename Pack>(Pack) {
    const Grid grid = reduction_grid(pixels, Pack::kLanes, 2);
    launch(moments_kernel<Pack>, grid, stream, pixels, z, partials);
    finish_moments({grid.blocks.y, pixels.channels}, partials, pixels.count, z, moments, stream);
  });
}

void affine(Pixels pixels, AppliedAffine applied, Residual residual, ImageOut y, Stream stream) {
  with_pack(pixels.channels, {applied.z, y}, [&]<typename Pack>(Pack) {
    launch(affine_kernel<Pack>, grid_over(pixels, Pack::kLanes), stream, pixels, applied, residual,
           y);
  });
}

void affine_input_grad(Pixels pixels, GradientIn gradient, ImageOut dz, Stream stream) {
  with_pack(pixels.channels, {gradient.dy}, [&]<typename Pack>(Pack) {
    launch(affine_input_grad_kernel<Pack>, grid_over(pixels, Pack::kLanes), stream, pixels,
           gradient, dz);
  });
}

void affine_coefficients_grad(Pixels pixels, SumGradient gradient, AppliedAffine applied,
                              PairOut daffine, std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  with_pack(pixels.channels, {gradient.dy}, [&]<typename Pack>(Pack) {
    const Grid grid = reduction_grid(pixels, Pack::kLanes, 2);
    launch(affine_coefficients_grad_kernel<Pack>, grid, stream, pixels, gradient, applied,
           partials);
    finish_sums({grid.blocks.y, pixels.channels}, partials, daffine, stream);
  });
}

}  // namespace tic::kernels::cuda
