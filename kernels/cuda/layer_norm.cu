// Each pass over a pixel's channels after the first finds them in the cache.

#include "kernels/cuda/layer_norm.h"
#include "kernels/cuda/rows.cuh"

namespace tic::kernels::cuda {
namespace {

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    layer_norm_kernel(Pixels pixels, ImageIn x, const float* epsilon, ImageOut y, float* factors) {
  wait_for_inputs();
  const int64_t pixel = thread_row();
  const int64_t channels = pixel < pixels.count ? pixels.channels : 0;
  const float share = 1.0F / pixels.channels;

  float sum = 0;
  for_each_pack_of_row<Pack>(channels, [&](int64_t c) {
    for (const float value : load<Pack>(x, pixel, c).of) sum += value;
  });
  const float mean = reduce_over_row(sum) * share;

  float squares = 0;
  for_each_pack_of_row<Pack>(channels, [&](int64_t c) {
    for (const float value : load<Pack>(x, pixel, c).of) squares += (value - mean) * (value - mean);
  });
  const float factor = 1 / sqrtf(reduce_over_row(squares) * share + *epsilon);

  for_each_pack_of_row<Pack>(channels, [&](int64_t c) {
    const LanesOf<Pack> values = load<Pack>(x, pixel, c);
    store<Pack>(make_lanes<Pack::kLanes>([&](int k) { return (values[k] - mean) * factor; }), y,
                pixel, c);
    if (c == 0) factors[pixel] = factor;
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    layer_norm_grad_kernel(Pixels pixels, ImageIn dy, ImageIn y, const float* factors,
                           ImageOut dx) {
  wait_for_inputs();
  const int64_t pixel = thread_row();
  const int64_t channels = pixel < pixels.count ? pixels.channels : 0;
  const float share = 1.0F / pixels.channels;

  Sums<float, 2> sums{};
  for_each_pack_of_row<Pack>(channels, [&](int64_t c) {
    const LanesOf<Pack> gradient = load<Pack>(dy, pixel, c);
    const LanesOf<Pack> result = load<Pack>(y, pixel, c);
    for (int k = 0; k < Pack::kLanes; ++k)
      sums += Sums<float, 2>{{gradient[k], gradient[k] * result[k]}};
  });
  sums = reduce_over_row(sums);
  const float mean = sums.of[0] * share;
  const float along_y = sums.of[1] * share;

  for_each_pack_of_row<Pack>(channels, [&](int64_t c) {
    const LanesOf<Pack> gradient = load<Pack>(dy, pixel, c);
    const LanesOf<Pack> result = load<Pack>(y, pixel, c);
    const float factor = factors[pixel];
    const auto go_back = [&](int k) { return (gradient[k] - mean - result[k] * along_y) * factor; };
    store<Pack>(make_lanes<Pack::kLanes>(go_back), dx, pixel, c);
  });
}

}  // namespace

void layer_norm(Pixels pixels, ImageIn x, const float* epsilon, ImageOut y, float* factors,
                Stream stream) {
  with_pack(pixels.channels, {x}, [&]<typename Pack>(Pack) {
    launch(layer_norm_kernel<Pack>, warp_for_each(pixels.count), stream, pixels, x, epsilon, y,
           factors);
  });
}

void layer_norm_grad(Pixels pixels, ImageIn dy, ImageIn y, const float* factors, ImageOut dx,
                     Stream stream) {
  with_pack(pixels.channels, {dy}, [&]<typename Pack>(Pack) {
    launch(layer_norm_grad_kernel<Pack>, warp_for_each(pixels.count), stream, pixels, dy, y,
           factors, dx);
  });
}

}  // namespace tic::kernels::cuda
