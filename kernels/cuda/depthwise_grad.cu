#include "kernels/cuda/depthwise.h"
#include "kernels/cuda/statistics.h"
#include "kernels/cuda/strips.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

// A thread keeps the sums of a tile of weights in registers: so many rows of the window, and so
// many taps of one phase. A 3 x 3 window at stride 1 is one tile. The grid's z runs over the tiles.
constexpr int kTileSide = 3;

// Each block stores a whole tile of partial sums, so there are fewer blocks.
constexpr GridLimits kWeightGradLimits{
    .threads = kStripThreads, .min_pixels_per_thread = 8, .max_blocks = 512};

struct Tile {
  int first_row;
  int first_tap;  // The others follow a stride apart.
};

__host__ __device__ int tiles_across(const formulas::Axis& columns) {
  const int64_t phases = columns.stride < columns.window ? columns.stride : columns.window;
  return phases * divide_up(columns.window, columns.stride * kTileSide);
}

__device__ Tile block_tile(const formulas::Axis& columns) {
  const int across = blockIdx.z % tiles_across(columns);
  const int stride = columns.stride;
  return {static_cast<int>(blockIdx.z) / tiles_across(columns) * kTileSide,
          across / stride * stride * kTileSide + across % stride};
}

int64_t weight_count(const Sweep& sweep) {
  return sweep.rows.window * sweep.columns.window * sweep.channels;
}

// Beyond the row's end it is zero. The first tile's blocks also store it.
template <typename Pack>
__device__ void load_dz(const Sweep& sweep, const PackGradient<Pack>& gradient, ImageOut dz,
                        Strips::Place strip, LanesOf<Pack> (&packs)[kStrip]) {
  const int64_t row_start = (strip.image * sweep.rows.output + strip.row) * sweep.columns.output;
  TIC_UNROLL
  for (int s = 0; s < kStrip; ++s) {
    const int column = strip.in_row * kStrip + s;
    packs[s] = column < sweep.columns.output ? gradient.at(row_start + column) : LanesOf<Pack>{};
  }
  for (int s = 0; dz.data != nullptr && blockIdx.z == 0 && s < kStrip; ++s) {
    const int column = strip.in_row * kStrip + s;
    if (column >= sweep.columns.output) continue;
    store<Pack>(packs[s], dz, row_start + column, thread_channel<Pack>());
  }
}

template <typename Pack>
__device__ void correlate_row(const RowReader<Pack>& x, int taps, const LanesOf<Pack> (&dz)[kStrip],
                              LanesOf<Pack> (&sums)[kTileSide]) {
  SlidingStrip<Pack> under(x);
  TIC_UNROLL
  for (int tap = 0; tap < kTileSide; ++tap) {
    if (tap >= taps) continue;
    under.advance();
    for (int s = 0; s < kStrip; ++s) add_products(sums[tap], under[s], dz[s]);
  }
}

// The partial sums are [block, weight].
template <typename Pack>
__global__ void __launch_bounds__(kStripThreads, kMinBlocksPerSm)
    depthwise_weight_grad_kernel(Sweep sweep, Strips strips, ConvBackward io, ImageOut dz,
                                 float* partials) {
  wait_for_inputs();
  const ShortAxis rows(sweep.rows);
  const ShortAxis columns(sweep.columns);
  const int64_t c = thread_channel<Pack>();
  const Tile tile = block_tile(sweep.columns);
  const int taps = columns.taps_in_phase(tile.first_tap);
  LanesOf<Pack> sums[kTileSide][kTileSide] = {};

  grid_stride_pixels(c < sweep.channels ? strips.count() : 0, [&](int64_t index) {
    const Strips::Place strip = strips[index];
    // The batch norms' numbers are loaded for each strip, as the registers cannot hold them all.
    LanesOf<Pack> gradients[kStrip];
    load_dz(sweep, PackGradient<Pack>(io.dy, c), dz, strip, gradients);
    const PackAffine<Pack> affine(io.x.affine, c);
    const int left = strip.in_row * kStrip * columns.stride - columns.padding + tile.first_tap;
    TIC_UNROLL
    for (int r = 0; r < kTileSide; ++r) {
      const int row = strip.row * rows.stride - rows.padding + tile.first_row + r;
      if (tile.first_row + r >= rows.window || row < 0 || row >= rows.input) continue;
      const int64_t row_start = (strip.image * rows.input + row) * columns.input;
      correlate_row<Pack>({io.x.z, affine, c, row_start, columns.input, left, columns.stride}, taps,
                          gradients, sums[r]);
    }
  });

  TIC_UNROLL
  for (int r = 0; r < kTileSide; ++r) {
    if (tile.first_row + r >= rows.window) continue;
    const int64_t row_start =
        (int64_t{blockIdx.y} * rows.window + tile.first_row + r) * columns.window;
    sum_over_block(sums[r], sweep.channels, [&](int tap, int64_t channel, float total) {
      if (tap >= taps) return;
      partials[(row_start + tile.first_tap + tap * columns.stride) * sweep.channels + channel] =
          total;
    });
    __syncthreads();  // Before the next row overwrites the table.
  }
}

// The pixels of a strip of x lie a stride apart, so that they meet the same taps, and neighbouring
// pixels of dz.
Strips input_strips(const Sweep& sweep) {
  const formulas::Axis& columns = sweep.columns;
  return {sweep.batch, sweep.rows.input,
          columns.stride * divide_up(columns.input, columns.stride * kStrip)};
}

__device__ int first_column_of(Strips::Place strip, int stride) {
  return strip.in_row / stride * stride * kStrip + strip.in_row % stride;
}

template <typename Pack>
__device__ void convolve_strip_backward(const Sweep& sweep, ImageIn dz, const float* weights,
                                        Strips::Place strip, LanesOf<Pack> (&sums)[kStrip]) {
  const ShortAxis rows(sweep.rows);
  const ShortAxis columns(sweep.columns);
  const int64_t c = thread_channel<Pack>();
  const PackAffine<Pack> none({}, c);
  const int padded_column = first_column_of(strip, columns.stride) + columns.padding;
  const int phase = padded_column % columns.stride;
  const int taps = columns.taps_in_phase(phase);
  if (taps <= 0) return;

  // From the last tap to the first, which goes through dz from left to right.
  const int last_tap = phase + (taps - 1) * columns.stride;
  const int left = padded_column / columns.stride - (taps - 1);
  const int padded_row = strip.row + rows.padding;
  int row = padded_row / rows.stride;
  for (int tap_row = padded_row % rows.stride; tap_row < rows.window && row >= 0;
       tap_row += rows.stride, --row) {
    if (row >= rows.output) continue;
    const int64_t row_start = (strip.image * rows.output + row) * columns.output;
    add_phase<Pack>({dz, none, c, row_start, columns.output, left, 1}, taps,
                    weights + (tap_row * columns.window + last_tap) * sweep.channels + c,
                    -columns.stride * sweep.channels, sums);
  }
}

template <typename Pack>
__global__ void __launch_bounds__(kStripThreads, kMinBlocksPerSm)
    depthwise_input_grad_kernel(Sweep sweep, Strips strips, ConvBackward io, ImageIn dz,
                                float* partials) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  const int stride = sweep.columns.stride;
  const bool has_sums = io.x_came_from.z.data != nullptr;
  LanesOf<Pack> daffine[2] = {};
  if (c < sweep.channels) {
    const PackAffine<Pack> affine(io.x_came_from.affine, c);
    grid_stride_pixels(strips.count(), [&](int64_t index) {
      const Strips::Place strip = strips[index];
      LanesOf<Pack> sums[kStrip] = {};
      convolve_strip_backward<Pack>(sweep, dz, io.weights, strip, sums);

      const int64_t row_start = (strip.image * sweep.rows.input + strip.row) * sweep.columns.input;
      TIC_UNROLL
      for (int s = 0; s < kStrip; ++s) {
        const int column = first_column_of(strip, stride) + s * stride;
        if (column >= sweep.columns.input) continue;
        const int64_t pixel = row_start + column;
        if (io.addend.data != nullptr) sums[s] += load<Pack>(io.addend, pixel, c);
        const LanesOf<Pack> dx = store<Pack>(sums[s], io.dx, pixel, c);
        if (has_sums) affine.add_gradients(dx, load<Pack>(io.x_came_from.z, pixel, c), daffine);
      }
    });
  }
  if (has_sums) store_partial(daffine, sweep.channels, partials);
}

}  // namespace

size_t depthwise_grad_scratch_bytes(const Sweep& sweep) {
  const int taps = sweep.rows.window * sweep.columns.window;
  return std::max(
      partials_bytes({output_strips(sweep).count(), sweep.channels}, taps, kWeightGradLimits),
      partials_bytes({input_strips(sweep).count(), sweep.channels}, 2, kStripLimits));
}

PairSums depthwise_grad(const Sweep& sweep, const ConvBackward& io, ImageOut dz, std::byte* scratch,
                        Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  return with_pack(sweep.channels, {io.dx}, [&]<typename Pack>(Pack) {
    const Strips of_y = output_strips(sweep);
    Grid grid =
        reduction_grid({of_y.count(), sweep.channels}, Pack::kLanes, kTileSide, kWeightGradLimits);
    grid.blocks.z = divide_up(sweep.rows.window, kTileSide) * tiles_across(sweep.columns);
    launch(depthwise_weight_grad_kernel<Pack>, grid, stream, sweep, of_y, io, dz, partials);
    finish_sums({grid.blocks.y, weight_count(sweep)}, partials, io.dweights, stream);

    const Strips of_x = input_strips(sweep);
    grid = reduction_grid({of_x.count(), sweep.channels}, Pack::kLanes, 2, kStripLimits);
    launch(depthwise_input_grad_kernel<Pack>, grid, stream, sweep, of_x, io,
           dz.data != nullptr ? ImageIn(dz) : io.dy.dy, partials);
    return PairSums{{grid.blocks.y, sweep.channels}, partials};
  });
}

}  // namespace tic::kernels::cuda
