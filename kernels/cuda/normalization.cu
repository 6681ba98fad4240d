#include "kernels/cuda/channels.cuh"
#include "kernels/cuda/normalization.h"

namespace tic::kernels::cuda {
namespace {

// Measured from the first pixel, so that a mean far from zero costs the variance no digits.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    moments_kernel(Pixels pixels, ImageIn z, float* partials) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  LanesOf<Pack> sums[2] = {};
  if (c < pixels.channels) {
    const LanesOf<Pack> origin = load<Pack>(z, 0, c);
    const auto fetch_z = [&](int64_t pixel) { return fetch<Pack>(z, pixel, c); };
    grid_stride_fetches<kPixelsAtOnce>(pixels.count, fetch_z, [&](int64_t, Fetched<Pack> fetched) {
      const LanesOf<Pack> values = Pack::widen(fetched);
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
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pixels.channels) return;
  const PackAffine<Pack> affine(applied.affine, c);
  struct Inputs {
    Fetched<Pack> z;
    Fetched<Pack> residual;
  };
  const auto fetch_inputs = [&](int64_t pixel) {
    return Inputs{fetch<Pack>(applied.z, pixel, c),
                  fetch_unless_null<Pack>(residual.values, pixel, c)};
  };
  grid_stride_fetches<kPixelsAtOnce>(pixels.count, fetch_inputs, [&](int64_t pixel, Inputs in) {
    LanesOf<Pack> values = affine(Pack::widen(in.z));
    if (residual.values.data != nullptr) {
      values += Pack::widen(in.residual);
      for (float& value : values.of) value = clamp_to_bounds(residual.activation, value);
    }
    store<Pack>(values, y, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    affine_input_grad_kernel(Pixels pixels, GradientIn gradient, ImageOut dz) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pixels.channels) return;
  const PackGradient<Pack> back(gradient, c);
  struct Inputs {
    Fetched<Pack> dy;
    Fetched<Pack> z;
  };
  const auto fetch_inputs = [&](int64_t pixel) {
    return Inputs{fetch<Pack>(gradient.dy, pixel, c), fetch<Pack>(gradient.through.z, pixel, c)};
  };
  grid_stride_fetches<kPixelsAtOnce / 2>(pixels.count, fetch_inputs, [&](int64_t pixel, Inputs in) {
    store<Pack>(back(Pack::widen(in.dy), Pack::widen(in.z)), dz, pixel, c);
  });
}

template <typename Pack>
struct SumInputs {
  Fetched<Pack> dy;
  Fetched<Pack> z;
  Fetched<Pack> addend;
  Fetched<Pack> y;
};

template <typename Pack>
__device__ LanesOf<Pack> back_through_sum(const SumGradient& sum, const SumInputs<Pack>& in) {
  LanesOf<Pack> gradient = Pack::widen(in.dy);
  if (sum.addend.data != nullptr) gradient += Pack::widen(in.addend);
  if (sum.y.values.data != nullptr) {
    const LanesOf<Pack> y = Pack::widen(in.y);
    for (int k = 0; k < Pack::kLanes; ++k) gradient[k] *= piecewise_slope(sum.y.activation, y[k]);
  }
  return gradient;
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    affine_coefficients_grad_kernel(Pixels pixels, SumGradient sum, AppliedAffine applied,
                                    float* partials) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  LanesOf<Pack> sums[2] = {};
  if (c < pixels.channels) {
    const PackAffine<Pack> affine(applied.affine, c);
    const auto fetch_inputs = [&](int64_t pixel) {
      return SumInputs<Pack>{fetch<Pack>(sum.dy, pixel, c), fetch<Pack>(applied.z, pixel, c),
                             fetch_unless_null<Pack>(sum.addend, pixel, c),
                             fetch_unless_null<Pack>(sum.y.values, pixel, c)};
    };
    const auto add_pixel = [&](int64_t pixel, const SumInputs<Pack>& in) {
      LanesOf<Pack> gradient = back_through_sum(sum, in);
      if (sum.dsum.data != nullptr) gradient = store<Pack>(gradient, sum.dsum, pixel, c);
      affine.add_gradients(gradient, Pack::widen(in.z), sums);
    };
    grid_stride_fetches<kPixelsAtOnce / 2>(pixels.count, fetch_inputs, add_pixel);
  }
  store_partial(sums, pixels.channels, partials);
}

Grid elementwise_grid(Pixels pixels, int lanes) {
  return grid_over(pixels, lanes, {.min_pixels_per_thread = kPixelsAtOnce});
}

}  // namespace

size_t pair_sums_scratch_bytes(Pixels pixels) { return partials_bytes(pixels, 2); }

PairSums sum_moments(Pixels pixels, ImageIn z, std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  return with_pack(pixels.channels, {z}, [&]<typename Pack>(Pack) {
    const Grid grid = reduction_grid(pixels, Pack::kLanes, 2);
    launch(moments_kernel<Pack>, grid, stream, pixels, z, partials);
    return PairSums{{grid.blocks.y, pixels.channels}, partials, pixels.count, z};
  });
}

void affine(Pixels pixels, AppliedAffine applied, Residual residual, ImageOut y, Stream stream) {
  with_pack(pixels.channels, {applied.z, y}, [&]<typename Pack>(Pack) {
    launch(affine_kernel<Pack>, elementwise_grid(pixels, Pack::kLanes), stream, pixels, applied,
           residual, y);
  });
}

void affine_input_grad(Pixels pixels, GradientIn gradient, ImageOut dz, Stream stream) {
  with_pack(pixels.channels, {gradient.dy}, [&]<typename Pack>(Pack) {
    launch(affine_input_grad_kernel<Pack>, elementwise_grid(pixels, Pack::kLanes), stream, pixels,
           gradient, dz);
  });
}

PairSums sum_coefficients_grad(Pixels pixels, SumGradient gradient, AppliedAffine applied,
                               std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  return with_pack(pixels.channels, {gradient.dy}, [&]<typename Pack>(Pack) {
    const Grid grid = reduction_grid(pixels, Pack::kLanes, 2);
    launch(affine_coefficients_grad_kernel<Pack>, grid, stream, pixels, gradient, applied,
           partials);
    return PairSums{{grid.blocks.y, pixels.channels}, partials};
  });
}

}  // namespace tic::kernels::cuda
