#include <cmath>

#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/pooling.h"

namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

Pixels input_pixels(const Sweep& sweep) {
  return {sweep.batch * sweep.rows.input * sweep.columns.input, sweep.channels};
}

Pixels output_pixels(const Sweep& sweep) {
  return {sweep.batch * sweep.rows.output * sweep.columns.output, sweep.channels};
}

// An input pixel under the window of an output pixel.
struct Overlap {
  int64_t input;
  int64_t output;
  int64_t tap;    // The cell of the window.
  int64_t cells;  // How many of the window's cells lie on the image.
};

// The two ways to walk a window, in row-major order. Both gather, so no two threads write one
// value.
template <typename Visit>
__device__ void for_each_input_of(const Sweep& sweep, int64_t output, Visit visit) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t column = output % columns.output;
  const int64_t row = output / columns.output % rows.output;
  const int64_t image = output / columns.output / rows.output;
  const formulas::Range ys = inputs_of(rows, row);
  const formulas::Range xs = inputs_of(columns, column);
  for (int64_t y = ys.begin; y < ys.end; ++y) {
    for (int64_t x = xs.begin; x < xs.end; ++x) {
      visit(Overlap{(image * rows.input + y) * columns.input + x, output,
                    tap_of(rows, row, y) * columns.window + tap_of(columns, column, x),
                    length(ys) * length(xs)});
    }
  }
}

template <typename Visit>
__device__ void for_each_output_of(const Sweep& sweep, int64_t input, Visit visit) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t x = input % columns.input;
  const int64_t y = input / columns.input % rows.input;
  const int64_t image = input / columns.input / rows.input;
  const formulas::Range over_rows = outputs_of(rows, y);
  const formulas::Range over_columns = outputs_of(columns, x);
  for (int64_t row = over_rows.begin; row < over_rows.end; ++row) {
    for (int64_t column = over_columns.begin; column < over_columns.end; ++column) {
      visit(Overlap{input, (image * rows.output + row) * columns.output + column,
                    tap_of(rows, row, y) * columns.window + tap_of(columns, column, x),
                    length(inputs_of(rows, row)) * length(inputs_of(columns, column))});
    }
  }
}

// Stores each window's maximum, or with kStoresArgmax its tap. Of equal values, the first wins.
template <typename Pack, bool kStoresArgmax>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    max_pool_kernel(Sweep sweep, int64_t pixels, ImageIn x, ImageOut out) {
  const int64_t c = thread_channel<Pack>();
  grid_stride_pixels(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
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
    store<Pack>(kStoresArgmax ? taps : maxima, out, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    max_pool_grad_kernel(Sweep sweep, int64_t pixels, ImageIn dy, ImageIn argmax, ImageOut dx) {
  const int64_t c = thread_channel<Pack>();
  grid_stride_pixels(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
    LanesOf<Pack> sums{};
    for_each_output_of(sweep, pixel, [&](Overlap at) {
      const LanesOf<Pack> taps = load<Pack>(argmax, at.output, c);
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
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    avg_pool_kernel(Sweep sweep, int64_t pixels, ImageIn x, ImageOut y) {
  const int64_t c = thread_channel<Pack>();
  grid_stride_pixels(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
    LanesOf<Pack> sums{};
    for_each_input_of(sweep, pixel,
                      [&](Overlap at) { add_share<Pack>(sums, load<Pack>(x, at.input, c), at); });
    store<Pack>(sums, y, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    avg_pool_grad_kernel(Sweep sweep, int64_t pixels, ImageIn dy, ImageOut dx) {
  const int64_t c = thread_channel<Pack>();
  grid_stride_pixels(c < sweep.channels ? pixels : 0, [&](int64_t pixel) {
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

void max_pool_grad(const Sweep& sweep, ImageIn dy, ImageIn x, ImageOut argmax, ImageOut dx,
                   Stream stream) {
  const Pixels outputs = output_pixels(sweep);
  const Pixels inputs = input_pixels(sweep);
  with_pack(sweep.channels, {x}, [&]<typename Pack>(Pack) {
    launch(max_pool_kernel<Pack, true>, grid_over(outputs, Pack::kLanes), stream, sweep,
           outputs.count, x, argmax);
    launch(max_pool_grad_kernel<Pack>, grid_over(inputs, Pack::kLanes), stream, sweep, inputs.count,
           dy, argmax, dx);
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
