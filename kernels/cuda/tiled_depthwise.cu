#include "kernels/cuda/tiled_depthwise.h"
#include "kernels/cuda/tiles.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

template <typename Window>
constexpr int kLanesFor = Window::kSide == 3 ? 4 : 2;

// With few multiply-adds for each input, it takes a wider tile to pay for the edges.
template <typename Window>
constexpr int kColumnsFor = Window::kSide == 3 && Window::kStride == 2 ? 7 : 4;

// Its tiles are of y. Each row of x is added to all the rows of y that it lies under, and a row of
// y is stored once its window has passed.
template <typename Pack, typename Window, typename Activate>
class ForwardWalk {
 public:
  using Values = LanesOf<Pack>;

  __device__ ForwardWalk(const Sweep& sweep, const ConvForward& io)
      : rows_(sweep.rows),
        columns_(sweep.columns),
        channels_(sweep.channels),
        io_(io),
        affine_(io.x.affine, 1),
        activate_(io.x.affine.activation) {
    load_weights<Pack>(io.weights, sweep.channels, weights_);
  }

  __device__ void walk(Tile tile, Values (&moments)[2]) const {
    Sums sums = {};
    add_rows<0, kSide - kStride>(tile, tile.top, sums, [](int /*s*/) { return true; });
    TIC_KEEP_LOOP
    for (int row = tile.top; row < tile.bottom; ++row) {
      for (Values& sum : sums[Window::kOverlap]) sum = {};
      const RowOut<Pack> y(io_.y, (tile.image * rows_.output + row) * columns_.output + tile.left,
                           channels_);
      add_rows<kSide - kStride, kStride>(tile, row, sums, [&](int s) {
        const Values stored = y.store(sums[0][s], s);
        moments[0] += stored;
        add_products(moments[1], stored, stored);
        move_down(sums, s);
        return s + 1 < tile.own_columns;
      });
    }
  }

 private:
  static constexpr int kSide = Window::kSide;
  static constexpr int kStride = Window::kStride;
  static constexpr int kColumns = kColumnsFor<Window>;
  // So many windows are fetched together. A wide tile leaves registers for few.
  static constexpr int kWindowsAtOnce = kColumns > 4 ? 2 : kColumns;
  static constexpr int kSpan = (kColumns - 1) * kStride + kSide;  // The columns of x.

  using Sums = Values[Window::kOverlap + 1][kColumns];  // From the current row of y on.

  // Whether this one of so many rows or columns, under some windows, can lie in the padding.
  __device__ static constexpr bool is_edge(int index, int count) {
    return index < kSide / 2 || index >= count - kSide / 2;
  }

  // Adds the rows of x under kCount rows of the current windows, from their row kFirst on. As it
  // passes each window, it calls go_on(its column). In the padding, it turns the activation off.
  template <int kFirst, int kCount, typename GoOn>
  __device__ void add_rows(Tile tile, int output_row, Sums& sums, GoOn go_on) const {
    const int top = output_row * kStride - rows_.padding + kFirst;
    const int left = tile.left * kStride - columns_.padding;
    bool is_inside[kCount];
    RowIn<Pack> z[kCount];
    TIC_UNROLL
    for (int r = 0; r < kCount; ++r) {
      is_inside[r] = is_index(top + r, rows_.input);
      const int row = is_edge(kFirst + r, kSide) ? clamp_index(top + r, rows_.input) : top + r;
      z[r] = {io_.x.z, (tile.image * rows_.input + row) * columns_.input + left, channels_};
    }
    Fetched<Pack> fetched[kCount][kSpan];
    TIC_UNROLL
    for (int s = 0; s < kColumns; ++s) {
      TIC_UNROLL
      for (int k = 0; k < kSpan; ++k) {
        if (first_window_over(k) / kWindowsAtOnce * kWindowsAtOnce != s) continue;
        const int column = is_edge(k, kSpan) ? clamp_index(left + k, columns_.input) - left : k;
        for (int r = 0; r < kCount; ++r) fetched[r][k] = z[r].fetch(column);
      }
      TIC_UNROLL
      for (int k = 0; k < kSpan; ++k) {
        if (first_window_over(k) != s) continue;
        TIC_UNROLL
        for (int r = 0; r < kCount; ++r) {
          const Activate activate =
              activate_.only_if(!is_edge(kFirst + r, kSide) || is_inside[r])
                  .only_if(!is_edge(k, kSpan) || is_index(left + k, columns_.input));
          add_pixel(normalized(fetched[r][k], activate), kFirst + r, k, sums);
        }
      }
      if (!go_on(s)) return;
    }
  }

  __device__ static constexpr int first_window_over(int column) {
    return column < kSide ? 0 : (column - kSide) / kStride + 1;
  }

  __device__ Values normalized(Fetched<Pack> fetched, Activate activate) const {
    const Values z = Pack::widen(fetched);
    return make_lanes<Pack::kLanes>([&](int lane) { return activate(affine_(z, lane)); });
  }

  // The pixel's row and column count from the corner of the current row's first window.
  __device__ void add_pixel(const Values& pixel, int row, int column, Sums& sums) const {
    TIC_UNROLL
    for (int later = 0; later <= Window::kOverlap; ++later) {
      TIC_UNROLL
      for (int s = 0; s < kColumns; ++s) {
        const int tap_row = row - later * kStride;
        const int tap_column = column - s * kStride;
        if (!is_index(tap_row, kSide) || !is_index(tap_column, kSide)) continue;
        add_products(sums[later][s], pixel, weights_[tap_row * kSide + tap_column]);
      }
    }
  }

  __device__ static void move_down(Sums& sums, int s) {
    TIC_UNROLL
    for (int later = 0; later < Window::kOverlap; ++later) sums[later][s] = sums[later + 1][s];
  }

  ShortAxis rows_;
  ShortAxis columns_;
  int channels_;
  const ConvForward& io_;
  PackCoefficients<Pack> affine_;
  Activate activate_;
  Values weights_[Window::kTaps];
};

template <typename Pack, typename Window, typename Activate>
__global__ void __launch_bounds__(kTileThreads, kTileBlocksPerSm<Pack, Window>)
    tiled_depthwise_kernel(Sweep sweep, Tiles tiles, ConvForward io, float* partials) {
  wait_for_inputs();
  LanesOf<Pack> moments[2] = {};
  if (tiles.include_this_thread<Pack>())
    ForwardWalk<Pack, Window, Activate>(sweep, io).walk(tiles.of_this_thread(), moments);
  if (io.sums_moments) store_partial(moments, sweep.channels, partials);
}

template <typename Pack, typename Window>
auto kernel_for(formulas::Activation of_x) {
  if (is_clamp(of_x)) return tiled_depthwise_kernel<Pack, Window, Clamp>;
  if (of_x == formulas::kSilu) return tiled_depthwise_kernel<Pack, Window, Silu>;
  return tiled_depthwise_kernel<Pack, Window, HardSwish>;
}

template <typename Window>
Tiles tiles_of(const Sweep& sweep) {
  return {sweep, sweep.rows.output, sweep.columns.output, kColumnsFor<Window>, kLanesFor<Window>};
}

}  // namespace

bool has_tiled_depthwise(const Sweep& sweep, formulas::Activation of_x) {
  if (is_smooth(of_x) && of_x != formulas::kSilu) return false;
  bool fits = false;
  with_tile_window(sweep, [&]<typename Window>(Window) {
    fits = sweep.channels % kLanesFor<Window> == 0 && sweep.columns.output >= kColumnsFor<Window> &&
           tiles_of<Window>(sweep).are_within_limits(sweep);
  });
  return fits;
}

size_t tiled_depthwise_scratch_bytes(const Sweep& sweep) {
  size_t bytes = 0;
  with_tile_window(
      sweep, [&]<typename Window>(Window) { bytes = tiles_of<Window>(sweep).partials_bytes(2); });
  return bytes;
}

PairSums tiled_depthwise(const Sweep& sweep, const ConvForward& io, std::byte* scratch,
                         Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  Grid grid;
  with_tile_window(sweep, [&]<typename Window>(Window) {
    const Tiles tiles = tiles_of<Window>(sweep);
    grid = tiles.grid(2);
    with_lanes<kLanesFor<Window>>(io.y.storage, [&]<typename Pack>(Pack) {
      launch(kernel_for<Pack, Window>(io.x.affine.activation), grid, stream, sweep, tiles, io,
             partials);
    });
  });
  return {{grid.blocks.y, sweep.channels},
          partials,
          sweep.batch * sweep.rows.output * sweep.columns.output};
}

}  // namespace tic::kernels::cuda
