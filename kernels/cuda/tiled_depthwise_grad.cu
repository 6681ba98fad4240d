#include "kernels/cuda/statistics.h"
#include "kernels/cuda/tiled_depthwise.h"
#include "kernels/cuda/tiles.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

// A thread keeps the weights and their gradients, so its pack is narrow.
constexpr int kLanes = 2;
constexpr int kColumns = 4;
using Values = Lanes<kLanes>;

// Only a MobileNet's first block, which has no expansion, needs these. Elsewhere they would cost
// registers, or time to compile.
template <typename Window>
constexpr bool kTakesAddend = Window::kSide == 3 && Window::kStride == 1;
template <typename Window>
constexpr bool kTakesSwishAndClamp = Window::kSide == 3;

template <typename Window>
struct Totals {
  Values dweights[Window::kTaps];
  Values daffine[2];
};

// Its tiles are of cells. A cell is the square of x, a stride wide, where one window starts, and
// has that window's row and column. Each pixel of a cell meets the dz of that window and of those
// just before it, which gives its dx and its share of the weights' gradients.
template <typename Pack, typename Window, typename OfX, typename OfY>
class BackwardWalk {
 public:
  __device__ BackwardWalk(const Sweep& sweep, const ConvBackward& io)
      : rows_(sweep.rows),
        columns_(sweep.columns),
        channels_(sweep.channels),
        last_output_(sweep.batch * rows_.output * columns_.output - 1),
        io_(io),
        x_affine_(io.x.affine, 1),
        y_affine_(io.dy.through.affine, 1),
        moments_term_(io.dy.moments_term, 0),
        x_activation_(io.x.affine.activation),
        y_activation_(io.dy.through.affine.activation) {
    load_weights<Pack>(io.weights, sweep.channels, weights_);
  }

  __device__ void walk(Tile tile, Totals<Window>& totals) const {
    // Cells that are all padding have no tiles.
    const int top = tile.top + rows_.padding / kStride;
    const int bottom = tile.bottom + rows_.padding / kStride;
    const int left = tile.left + columns_.padding / kStride;

    Gradients dz;
    TIC_UNROLL
    for (int r = 0; r < kOverlap; ++r) {
      const Cells above{tile.image, top - kOverlap + r, left};
      compute_dz(fetch_outputs(above), above, dz[r + 1]);
    }
    // Each trip ends with the next one's fetches. Within a trip, ptxas would move each down to its
    // use to save registers, and then wait for them one by one.
    Cells cells{tile.image, top, left};
    Outputs outputs = fetch_outputs(cells);
    Inputs inputs = fetch_inputs(io_.x.z, cells);
    TIC_KEEP_LOOP
    while (true) {
      const Inputs addend = has_addend() ? fetch_inputs(io_.addend, cells) : Inputs{};
      move_down(dz);
      compute_dz(outputs, cells, dz[kOverlap]);
      TIC_UNROLL
      for (int r = 0; r < kStride; ++r) {
        const int row = input_row(cells, r);
        if (kStride > 1 && !is_index(row, rows_.input)) continue;
        const RowOut<Pack> dx_row(io_.dx, first_input(cells, row), channels_);
        for_each_own_input(cells, tile.own_columns, [&](int k) {
          Values dx = Pack::widen(addend.of[r][k]);
          add_pixel(Pack::widen(inputs.of[r][k]), r, k, dz, dx, totals);
          dx_row.store(dx, k);
        });
      }
      if (++cells.row == bottom) return;
      outputs = fetch_outputs(cells);
      inputs = fetch_inputs(io_.x.z, cells);
    }
  }

 private:
  static constexpr int kSide = Window::kSide;
  static constexpr int kStride = Window::kStride;
  static constexpr int kOverlap = Window::kOverlap;
  static constexpr int kInputSpan = kColumns * kStride;
  static constexpr int kOutputSpan = kOverlap + kColumns;

  using Gradients = Values[kOverlap + 1][kOutputSpan];  // Of z, up to the current row.

  // One row of a tile.
  struct Cells {
    int image;
    int row;
    int left;
  };

  struct Outputs {
    Fetched<Pack> dy[kOutputSpan];
    Fetched<Pack> z[kOutputSpan];
  };

  struct Inputs {
    Fetched<Pack> of[kStride][kInputSpan];
  };

  __device__ bool has_addend() const { return kTakesAddend<Window> && io_.addend.data != nullptr; }

  __device__ int input_row(Cells cells, int r) const {
    return cells.row * kStride - rows_.padding + r;
  }
  __device__ int input_left(Cells cells) const { return cells.left * kStride - columns_.padding; }
  __device__ int first_input(Cells cells, int row) const {
    return (cells.image * rows_.input + row) * columns_.input + input_left(cells);
  }

  // Only the columns at a tile's edges can lie outside their image.
  __device__ static bool is_inner_input(int k) {
    return k >= kStride - 1 && k <= kInputSpan - kStride;
  }
  __device__ static bool is_inner_output(int k) {
    return is_index(k - kOverlap, kColumns - kOverlap);
  }

  __device__ bool has_input(Cells cells, int k) const {
    return is_inner_input(k) || is_index(input_left(cells) + k, columns_.input);
  }
  __device__ bool has_output(Cells cells, int k) const {
    return is_index(cells.row, rows_.output) &&
           (is_inner_output(k) || is_index(cells.left - kOverlap + k, columns_.output));
  }

  // Calls visit(column) for those columns of the first so many cells that are not padding.
  template <typename Visit>
  __device__ void for_each_own_input(Cells cells, int count, Visit visit) const {
    TIC_UNROLL
    for (int k = 0; k < kInputSpan; ++k) {
      if (k > 0 && k % kStride == 0 && k / kStride == count) break;
      if (has_input(cells, k)) visit(k);
    }
  }

  // For the padding these two fetch some other pixel of the batch, which costs less than a branch.
  __device__ Inputs fetch_inputs(ImageIn image, Cells cells) const {
    Inputs inputs;
    TIC_UNROLL
    for (int r = 0; r < kStride; ++r) {
      const int row =
          kStride > 1 ? clamp_index(input_row(cells, r), rows_.input) : input_row(cells, r);
      const RowIn<Pack> pixels(image, first_input(cells, row), channels_);
      TIC_UNROLL
      for (int k = 0; k < kInputSpan; ++k)
        inputs.of[r][k] = pixels.fetch(has_input(cells, k) ? k : kStride - 1);
    }
    return inputs;
  }

  __device__ Outputs fetch_outputs(Cells cells) const {
    const int row = cells.image * rows_.output + clamp_index(cells.row, rows_.output);
    const int first = row * columns_.output + cells.left - kOverlap;
    Outputs outputs;
    TIC_UNROLL
    for (int k = 0; k < kOutputSpan; ++k) {
      // An edge gets an address of its own, or its offset would hold a register for the whole walk.
      const int pixel = is_inner_output(k) ? first : within_outputs(first + k);
      const int column = is_inner_output(k) ? k : 0;
      outputs.dy[k] = RowIn<Pack>(io_.dy.dy, pixel, channels_).fetch(column);
      outputs.z[k] = RowIn<Pack>(io_.dy.through.z, pixel, channels_).fetch(column);
    }
    return outputs;
  }

  __device__ int within_outputs(uint32_t pixel) const {
    return pixel < last_output_ ? pixel : last_output_;
  }

  __device__ void compute_dz(const Outputs& outputs, Cells cells, Values (&dz)[kOutputSpan]) const {
    TIC_UNROLL
    for (int k = 0; k < kOutputSpan; ++k) {
      const Values dy = Pack::widen(outputs.dy[k]);
      const Values z = Pack::widen(outputs.z[k]);
      for (int lane = 0; lane < kLanes; ++lane) {
        float sum = moments_term_(z, lane);
        y_activation_.go_back(y_affine_(z, lane), dy[lane], [&](float gradient) {
          sum = fmaf(gradient, y_affine_.scale[lane], sum);
        });
        dz[k][lane] = has_output(cells, k) ? sum : 0;
      }
    }
  }

  // For the pixel in row r and column k of the cells: adds to its dx, and to the totals.
  __device__ void add_pixel(const Values& z, int r, int k, const Gradients& dz, Values& dx,
                            Totals<Window>& totals) const {
    const Values x =
        make_lanes<kLanes>([&](int lane) { return x_activation_(x_affine_(z, lane)); });
    TIC_UNROLL
    for (int tap_row = 0; tap_row < kSide; ++tap_row) {
      TIC_UNROLL
      for (int tap_column = 0; tap_column < kSide; ++tap_column) {
        if (tap_row % kStride != r || tap_column % kStride != k % kStride) continue;
        const Values& gradient =
            dz[kOverlap - tap_row / kStride][kOverlap + k / kStride - tap_column / kStride];
        const int tap = tap_row * kSide + tap_column;
        add_products(dx, gradient, weights_[tap]);
        add_products(totals.dweights[tap], gradient, x);
      }
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      x_activation_.go_back(x_affine_(z, lane), dx[lane], [&](float gradient) {
        totals.daffine[0][lane] = fmaf(gradient, z[lane], totals.daffine[0][lane]);
        totals.daffine[1][lane] += gradient;
      });
    }
  }

  __device__ static void move_down(Gradients& dz) {
    TIC_UNROLL
    for (int r = 0; r < kOverlap; ++r) {
      TIC_UNROLL
      for (int k = 0; k < kOutputSpan; ++k) dz[r][k] = dz[r + 1][k];
    }
  }

  ShortAxis rows_;
  ShortAxis columns_;
  int channels_;
  uint32_t last_output_;  // The last pixel of the batch.
  const ConvBackward& io_;
  PackCoefficients<Pack> x_affine_;
  PackCoefficients<Pack> y_affine_;
  PackCoefficients<Pack> moments_term_;
  OfX x_activation_;
  OfY y_activation_;
  Values weights_[Window::kTaps];
};

struct Partials {
  float* dweights;  // [block, tap, channel]
  float* daffine;
};

template <typename Pack, typename Window, typename OfX, typename OfY>
__global__ void __launch_bounds__(kTileThreads, kTileBlocksPerSm<Pack, Window>)
    tiled_depthwise_grad_kernel(Sweep sweep, Tiles tiles, ConvBackward io, Partials partials) {
  wait_for_inputs();
  Totals<Window> totals = {};
  if (tiles.include_this_thread<Pack>())
    BackwardWalk<Pack, Window, OfX, OfY>(sweep, io).walk(tiles.of_this_thread(), totals);
  store_partial(totals.dweights, sweep.channels, partials.dweights);
  __syncthreads();  // Before the next sums overwrite the table.
  store_partial(totals.daffine, sweep.channels, partials.daffine);
}

template <typename Pack, typename Window>
auto kernel_for(const ConvBackward& io) {
  const formulas::Activation of_x = io.x.affine.activation;
  if (is_clamp(of_x)) return tiled_depthwise_grad_kernel<Pack, Window, InnerClamp, Clamp>;
  if (of_x == formulas::kSilu) return tiled_depthwise_grad_kernel<Pack, Window, Silu, Silu>;
  if constexpr (kTakesSwishAndClamp<Window>) {
    if (is_clamp(io.dy.through.affine.activation))
      return tiled_depthwise_grad_kernel<Pack, Window, HardSwish, Clamp>;
  }
  return tiled_depthwise_grad_kernel<Pack, Window, HardSwish, HardSwish>;
}

int64_t cells_along(const formulas::Axis& axis) {
  return (axis.padding + axis.input - 1) / axis.stride - axis.padding / axis.stride + 1;
}

Tiles tiles_of(const Sweep& sweep) {
  return {sweep, cells_along(sweep.rows), cells_along(sweep.columns), kColumns, kLanes};
}

int taps_of(const Sweep& sweep) { return sweep.rows.window * sweep.columns.window; }

}  // namespace

bool has_tiled_depthwise_grad(const Sweep& sweep, const DepthwiseGradOptions& options) {
  bool fits = false;
  with_tile_window(sweep, [&]<typename Window>(Window) {
    const auto [of_x, of_y, adds] = options;
    const bool has_activations =
        of_x.kind == of_y.kind
            ? !is_smooth(of_x) || of_x == formulas::kSilu
            : of_x == formulas::kHardSwish && is_clamp(of_y) && kTakesSwishAndClamp<Window>;
    fits = has_activations && (!adds || kTakesAddend<Window>);
  });
  return fits && cells_along(sweep.columns) >= kColumns && sweep.channels % kLanes == 0 &&
         tiles_of(sweep).are_within_limits(sweep);
}

size_t tiled_depthwise_grad_scratch_bytes(const Sweep& sweep) {
  return tiles_of(sweep).partials_bytes(taps_of(sweep) + 2);
}

PairSums tiled_depthwise_grad(const Sweep& sweep, ConvBackward io, std::byte* scratch,
                              Stream stream) {
  // With no affine after the convolution, any z will do.
  if (io.dy.through.z.data == nullptr) io.dy.through.z = io.dy.dy;
  const Tiles tiles = tiles_of(sweep);
  const int taps = taps_of(sweep);
  const Grid grid = tiles.grid(taps);
  const Partials partials{reinterpret_cast<float*>(scratch),
                          reinterpret_cast<float*>(scratch + tiles.partials_bytes(taps))};
  with_tile_window(sweep, [&]<typename Window>(Window) {
    with_lanes<kLanes>(io.dx.storage, [&]<typename Pack>(Pack) {
      launch(kernel_for<Pack, Window>(io), grid, stream, sweep, tiles, io, partials);
    });
  });
  finish_sums({grid.blocks.y, taps * sweep.channels}, partials.dweights, io.dweights, stream);
  return {{grid.blocks.y, sweep.channels}, partials.daffine};
}

}  // namespace tic::kernels::cuda
