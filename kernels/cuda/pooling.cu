#include <cmath>

#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/pooling.h"
#include "kernels/cuda/windows.cuh"

namespace tic::kernels::cuda {
namespace {

// Stores each window's maximum, or with kNotesTap its tap. Of equal values, the first wins.
template <typename Pack, bool kNotesTap>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    max_pool_kernel(Sweep sweep, int64_t pixels, ImageIn x, ImageOut out) {
  const int64_t c = own_channel<Pack>();
  for_each_own_pixel(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
    LanesOf<Pack> maxima{};
    LanesOf<Pack> taps{};
    bool is_first = true;
    for_each_input_of(sweep, pixel, [&](Overlap at) {
      const LanesOf<Pack> values = load<Pack>(x, at.input, c);
      for (int k = 0; k < Pack::kLanes; ++k) {
        const bool wins = is_first || values[k] > maxima[k];
        maxima[k] = wins ? values[k] : maxima[k];
        taps[k] = wins ? static_cast<int>(at.tap) : taps[k];
      }
      is_first = false;
    });
    store<Pack>(kNotesTap ? taps : maxima, out, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    max_pool_grad_kernel(Sweep sweep, int64_t pixels, ImageIn dy, ImageIn winners, ImageOut dx) {
  const int64_t c = own_channel<Pack>();
  for_each_own_pixel(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
    LanesOf<Pack> sums{};
    for_each_output_of(sweep, pixel, [&](Overlap at) {
      const LanesOf<Pack> taps = load<Pack>(winners, at.output, c);
      const LanesOf<Pack> gradients = load<Pack>(dy, at.output, c);
      const float tap = static_cast<int>(at.tap);
      for (int k = 0; k < Pack::kLanes; ++k) sums[k] += taps[k] == tap ? gradients[k] : 0;
    });
    store<Pack>(sums, dx, pixel, c);
  });
}

template <typename Pack>
__device__ void add_share(LanesOf<Pack>& sums, const LanesOf<Pack>& values, Overlap at) {
  const float share = 1.0F / static_cast<int>(at.cells);
  for (int k = 0; k < Pack::kLanes; ++k) sums[k] = fmaf(values[k], share, sums[k]);
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    avg_pool_kernel(Sweep sweep, int64_t pixels, ImageIn x, ImageOut y) {
  const int64_t c = own_channel<Pack>();
  for_each_own_pixel(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
    LanesOf<Pack> sums{};
    for_each_input_of(sweep, pixel,
                      [&](Overlap at) { add_share<Pack>(sums, load<Pack>(x, at.input, c), at); });
    store<Pack>(sums, y, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    avg_pool_grad_kernel(Sweep sweep, int64_t pixels, ImageIn dy, ImageOut dx) {
  const int64_t c = own_channel<Pack>();
  for_each_own_pixel(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
    LanesOf<Pack> sums{};
    for_each_output_of(
        sweep, pixel, [&](Overlap at) { add_share<Pack>(sums, load<Pack>(dy, at.output, c), at); });
    store<Pack>(sums, dx, pixel, c);
  });
}

}  // namespace

void max_pool(const Sweep& sweep, ImageIn x, ImageOut y, Stream stream) {
  const Pixels outputs = output_pixels(sweep);
  with_pack(sweep.channels, {x}, [&]<typename Pack>(Pack) {
    launch(max_pool_kernel<Pack, false>, grid_over(outputs, Pack::kLanes), stream, sweep,
           outputs.count, x, y);
  });
}

void max_pool_grad(const Sweep& sweep, ImageIn dy, ImageIn x, ImageOut winners, ImageOut dx,
                   Stream stream) {
  const Pixels outputs = output_pixels(sweep);
  const Pixels inputs = input_pixels(sweep);
  with_pack(sweep.channels, {x}, [&]<typename Pack>(Pack) {
    launch(max_pool_kernel<Pack, true>, grid_over(outputs, Pack::kLanes), stream, sweep,
           outputs.count, x, winners);
    launch(max_pool_grad_kernel<Pack>, grid_over(inputs, Pack::kLanes), stream, sweep, inputs.count,
           dy, winners, dx);
  });
}

void avg_pool(const Sweep& sweep, ImageIn x, ImageOut y, Stream stream) {
  const Pixels outputs = output_pixels(sweep);
  with_pack(sweep.channels, {x}, [&]<typename Pack>(Pack) {
    launch(avg_pool_kernel<Pack>, grid_over(outputs, Pack::kLanes), stream, sweep, outputs.count, x,
           y);
  });
}

void avg_pool_grad(const Sweep& sweep, ImageIn dy, ImageOut dx, Stream stream) {
  const Pixels inputs = input_pixels(sweep);
  with_pack(sweep.channels, {dy}, [&]<typename Pack>(Pack) {
    launch(avg_pool_grad_kernel<Pack>, grid_over(inputs, Pack::kLanes), stream, sweep, inputs.count,
           dy, dx);
  });
}

}  // namespace tic::kernels::cuda
