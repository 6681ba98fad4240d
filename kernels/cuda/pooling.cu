#include <cmath>

#include "kernels/cuda/arithmetic.cuh"
#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/pooling.h"
#include "kernels/cuda/short_axis.cuh"

// Both directions gather, so no two threads write one value.
namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

// So many cells are fetched at once: all of a 3 x 3 window, and all the windows over a pixel when
// those are two apart, as a max pool's usually are.
constexpr int kWindowCells = 9;
constexpr int kStridedCells = 4;

struct Span {
  int begin;
  int end;

  __device__ int length() const { return end - begin; }
};

// As inputs_of, outputs_of and tap_of in sweep.h, in 32 bits and with no division.
class PoolAxis {
 public:
  explicit PoolAxis(const formulas::Axis& axis) : axis_(axis), by_stride_(axis.stride) {}

  __device__ ShortAxis sizes() const { return ShortAxis(axis_); }

  __device__ Span inputs_of(int output) const {
    const ShortAxis axis = sizes();
    const int begin = output * axis.stride - axis.padding;
    const int end = begin + axis.window;
    return {begin < 0 ? 0 : begin, end > axis.input ? axis.input : end};
  }

  __device__ Span outputs_of(int input) const {
    const ShortAxis axis = sizes();
    const int reach = input + axis.padding - axis.window + axis.stride;
    const int begin = by_stride_.divide(reach < 0 ? 0 : reach).quotient;
    const int end = by_stride_.divide(input + axis.padding).quotient + 1;
    return {begin, end > axis.output ? axis.output : end};
  }

  __device__ int tap_of(int output, int input) const {
    return input + sizes().padding - output * sizes().stride;
  }

 private:
  formulas::Axis axis_;
  Divisor by_stride_;
};

struct Cell {
  int row;
  int column;
};

// Some rows and columns of one image.
struct Patch {
  int64_t image_start;  // In pixels.
  int image_width;
  Span rows;
  Span columns;

  __device__ int64_t pixel_at(Cell cell) const {
    return image_start + int64_t{cell.row} * image_width + cell.column;
  }
  __device__ Cell after(Cell cell) const {
    if (cell.column + 1 < columns.end) return {cell.row, cell.column + 1};
    return {cell.row + 1, columns.begin};
  }
};

// A pool, as a kernel sees it whose threads each take pixels of one side of it.
struct Pool {
  struct Place {
    int64_t image;
    Cell cell;
  };

  Pool(const Sweep& sweep, int64_t height, int64_t width)
      : pixels{sweep.batch * height * width, sweep.channels},
        rows(sweep.rows),
        columns(sweep.columns),
        by_height(height),
        by_width(width) {}

  __device__ Place place_of(int64_t pixel) const {
    const auto [line, column] = by_width.divide(pixel);
    const auto [image, row] = by_height.divide(line);
    return {image, {row, column}};
  }

  __device__ Patch inputs_of(Place output) const {
    const int width = columns.sizes().input;
    return {output.image * rows.sizes().input * width, width, rows.inputs_of(output.cell.row),
            columns.inputs_of(output.cell.column)};
  }
  __device__ Patch outputs_of(Place input) const {
    const int width = columns.sizes().output;
    return {input.image * rows.sizes().output * width, width, rows.outputs_of(input.cell.row),
            columns.outputs_of(input.cell.column)};
  }

  __device__ int tap_of(Cell output, Cell input) const {
    return rows.tap_of(output.row, input.row) * columns.sizes().window +
           columns.tap_of(output.column, input.column);
  }
  // Of each input in an average, which leaves out the padding.
  __device__ float share_in(Cell output) const {
    return reciprocal_of(rows.inputs_of(output.row).length() *
                         columns.inputs_of(output.column).length());
  }

  Pixels pixels;
  PoolAxis rows;
  PoolAxis columns;
  Divisor by_height;
  Divisor by_width;
};

Pool over_inputs(const Sweep& sweep) { return {sweep, sweep.rows.input, sweep.columns.input}; }
Pool over_outputs(const Sweep& sweep) { return {sweep, sweep.rows.output, sweep.columns.output}; }

// Calls use(cell, fetch(its pixel)) in row-major order, with kAtOnce fetches in flight.
template <int kAtOnce, typename Fetch, typename Use>
__device__ void for_each_cell(const Patch& patch, Fetch fetch, Use use) {
  if (patch.columns.length() <= 0) return;
  TIC_KEEP_LOOP
  for (Cell next{patch.rows.begin, patch.columns.begin}; next.row < patch.rows.end;) {
    Cell cells[kAtOnce];
    decltype(fetch(0)) fetched[kAtOnce] = {};
    TIC_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      cells[k] = next;
      if (next.row < patch.rows.end) fetched[k] = fetch(patch.pixel_at(next));
      next = patch.after(next);
    }
    TIC_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (cells[k].row < patch.rows.end) use(cells[k], fetched[k]);
    }
  }
}

// Stores each window's maximum, and with kStoresArgmax its tap. Of equal values, the first wins.
template <typename Pack, bool kStoresArgmax>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    max_pool_kernel(Pool pool, ImageIn x, ImageOut y, ImageOut argmax) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pool.pixels.channels) return;
  const auto fetch_x = [&](int64_t pixel) { return fetch<Pack>(x, pixel, c); };
  grid_stride_pixels(pool.pixels.count, [&](int64_t pixel) {
    const Pool::Place output = pool.place_of(pixel);
    LanesOf<Pack> maxima{};
    LanesOf<Pack> taps{};
    bool is_first = true;
    const auto compare = [&](Cell input, Fetched<Pack> fetched) {
      const LanesOf<Pack> values = Pack::widen(fetched);
      const float tap = pool.tap_of(output.cell, input);
      for (int k = 0; k < Pack::kLanes; ++k) {
        const bool wins = is_first || values[k] > maxima[k];
        maxima[k] = wins ? values[k] : maxima[k];
        taps[k] = wins ? tap : taps[k];
      }
      is_first = false;
    };
    for_each_cell<kWindowCells>(pool.inputs_of(output), fetch_x, compare);
    if (y.data != nullptr) store<Pack>(maxima, y, pixel, c);
    if (kStoresArgmax) store<Pack>(taps, argmax, pixel, c);
  });
}

// Of one window.
template <typename Pack>
struct Winners {
  Fetched<Pack> taps;
  Fetched<Pack> dy;

  __device__ void add_to(LanesOf<Pack>& sums, float tap) const {
    const LanesOf<Pack> winners = Pack::widen(taps);
    const LanesOf<Pack> gradients = Pack::widen(dy);
    for (int k = 0; k < Pack::kLanes; ++k) sums[k] += winners[k] == tap ? gradients[k] : 0;
  }
};

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    max_pool_grad_kernel(Pool pool, ImageIn dy, ImageIn argmax, ImageOut dx) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pool.pixels.channels) return;
  using Inputs = Winners<Pack>;
  const auto fetch_inputs = [&](int64_t pixel) {
    return Inputs{fetch<Pack>(argmax, pixel, c), fetch<Pack>(dy, pixel, c)};
  };
  grid_stride_pixels(pool.pixels.count, [&](int64_t pixel) {
    const Pool::Place input = pool.place_of(pixel);
    LanesOf<Pack> sums{};
    for_each_cell<kStridedCells>(pool.outputs_of(input), fetch_inputs, [&](Cell output, Inputs in) {
      in.add_to(sums, pool.tap_of(output, input.cell));
    });
    store<Pack>(sums, dx, pixel, c);
  });
}

// For 3 x 3 at stride 2. A thread takes the 2 x 2 inputs where one window starts, which lie under
// that window and the three just before it. So four pixels share the loads.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    halving_max_pool_grad_kernel(Pool pool, ImageIn dy, ImageIn argmax, ImageOut dx) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pool.pixels.channels) return;
  const ShortAxis rows = pool.rows.sizes();
  const ShortAxis columns = pool.columns.sizes();
  grid_stride_pixels(pool.pixels.count, [&](int64_t index) {
    const auto [image, last] = pool.place_of(index);
    Winners<Pack> windows[4] = {};
    TIC_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Cell output{last.row - 1 + k / 2, last.column - 1 + k % 2};
      if (!is_index(output.row, rows.output) || !is_index(output.column, columns.output)) continue;
      const int64_t pixel = (image * rows.output + output.row) * columns.output + output.column;
      windows[k] = {fetch<Pack>(argmax, pixel, c), fetch<Pack>(dy, pixel, c)};
    }
    TIC_UNROLL
    for (int own = 0; own < 4; ++own) {
      const Cell input{2 * last.row - rows.padding + own / 2,
                       2 * last.column - columns.padding + own % 2};
      if (!is_index(input.row, rows.input) || !is_index(input.column, columns.input)) continue;
      LanesOf<Pack> sums{};
      TIC_UNROLL
      for (int k = 0; k < 4; ++k) {
        const Cell tap{own / 2 + 2 - k / 2 * 2, own % 2 + 2 - k % 2 * 2};
        if (tap.row < 3 && tap.column < 3) windows[k].add_to(sums, 3 * tap.row + tap.column);
      }
      store<Pack>(sums, dx, (image * rows.input + input.row) * columns.input + input.column, c);
    }
  });
}

template <int kCount>
__device__ void add_share(Lanes<kCount>& sums, const Lanes<kCount>& values, float share) {
  for (int k = 0; k < kCount; ++k) sums[k] = fmaf(values[k], share, sums[k]);
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    avg_pool_kernel(Pool pool, ImageIn x, ImageOut y) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pool.pixels.channels) return;
  const auto fetch_x = [&](int64_t pixel) { return fetch<Pack>(x, pixel, c); };
  grid_stride_pixels(pool.pixels.count, [&](int64_t pixel) {
    const Pool::Place output = pool.place_of(pixel);
    const float share = pool.share_in(output.cell);
    LanesOf<Pack> sums{};
    for_each_cell<kWindowCells>(pool.inputs_of(output), fetch_x, [&](Cell, Fetched<Pack> fetched) {
      add_share(sums, Pack::widen(fetched), share);
    });
    store<Pack>(sums, y, pixel, c);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    avg_pool_grad_kernel(Pool pool, ImageIn dy, ImageOut dx) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= pool.pixels.channels) return;
  const auto fetch_dy = [&](int64_t pixel) { return fetch<Pack>(dy, pixel, c); };
  grid_stride_pixels(pool.pixels.count, [&](int64_t pixel) {
    LanesOf<Pack> sums{};
    const auto add_window = [&](Cell output, Fetched<Pack> fetched) {
      add_share(sums, Pack::widen(fetched), pool.share_in(output));
    };
    for_each_cell<kWindowCells>(pool.outputs_of(pool.place_of(pixel)), fetch_dy, add_window);
    store<Pack>(sums, dx, pixel, c);
  });
}

}  // namespace

void max_pool(const Sweep& sweep, ImageIn x, ImageOut y, ImageOut argmax, Stream stream) {
  const Pool pool = over_outputs(sweep);
  with_pack(sweep.channels, {x}, [&]<typename Pack>(Pack) {
    launch(argmax.data != nullptr ? max_pool_kernel<Pack, true> : max_pool_kernel<Pack, false>,
           grid_over(pool.pixels, Pack::kLanes), stream, pool, x, y, argmax);
  });
}

void max_pool_grad(const Sweep& sweep, ImageIn dy, ImageIn argmax, ImageOut dx, Stream stream) {
  const auto halves = [](const formulas::Axis& axis) {
    return axis.window == 3 && axis.stride == 2;
  };
  const auto pairs = [](const formulas::Axis& axis) {
    return divide_up(axis.padding + axis.input, 2);
  };
  const bool is_halving = halves(sweep.rows) && halves(sweep.columns);
  const Pool pool =
      is_halving ? Pool(sweep, pairs(sweep.rows), pairs(sweep.columns)) : over_inputs(sweep);
  with_pack(sweep.channels, {dy}, [&]<typename Pack>(Pack) {
    launch(is_halving ? halving_max_pool_grad_kernel<Pack> : max_pool_grad_kernel<Pack>,
           grid_over(pool.pixels, Pack::kLanes), stream, pool, dy, argmax, dx);
  });
}

void avg_pool(const Sweep& sweep, ImageIn x, ImageOut y, Stream stream) {
  const Pool pool = over_outputs(sweep);
  with_pack(sweep.channels, {x}, [&]<typename Pack>(Pack) {
    launch(avg_pool_kernel<Pack>, grid_over(pool.pixels, Pack::kLanes), stream, pool, x, y);
  });
}

void avg_pool_grad(const Sweep& sweep, ImageIn dy, ImageOut dx, Stream stream) {
  const Pool pool = over_inputs(sweep);
  with_pack(sweep.channels, {dy}, [&]<typename Pack>(Pack) {
    launch(avg_pool_grad_kernel<Pack>, grid_over(pool.pixels, Pack::kLanes), stream, pool, dy, dx);
  });
}

}  // namespace tic::kernels::cuda
