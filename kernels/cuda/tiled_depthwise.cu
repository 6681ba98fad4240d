#include "kernels/cuda/tiled_depthwise.h"
#include "kernels/cuda/tiles.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

template <typename Window>
constexpr int kLanesFor = Window::kSide == 3 ? 4 : 2;

// Its tiles are of y. Each row of x is added to all the rows of y that it lies under, and a row of
// y is stored once its window has passed.
template <typename Pack, typename Window, typename Activate>
class ForwardWalk {
 public:
  using Values = LanesOf<Pack>;

  __device__ ForwardWalk(const Sweep& sweep, const DepthwiseForward& io)
      : rows_(sweep.rows),
        columns_(sweep.columns),
        channels_(sweep.channels),
        io_(io),
        affine_(io.x.affine, 1),
        activate_(io.x.affine.activation) {
    load_weights<Pack>(io.weights, sweep.channels, weights_);
  }

  __device__ void walk(Tile tile, Values (&moments)[2]) const {
    // A row's last tile overlaps the one before it, so that only a tile's edges can meet padding.
    const int left = clamp_index(tile.left, columns_.output - kTileColumns + 1);
    const Input x{tile.image * rows_.input, left * kStride - columns_.padding};
    Sums sums = {};
    add_rows<0, kSide - kStride>(x, tile.top, sums);
    TIC_KEEP_LOOP
    for (int row = tile.top; row < tile.bottom; ++row) {
      add_rows<kSide - kStride, kStride>(x, row, sums);
      const PackRow<Pack> y((tile.image * rows_.output + row) * columns_.output + left, channels_);
      TIC_UNROLL
      for (int s = 0; s < kTileColumns; ++s) {
        if (s + 1 < kTileColumns && left + s < tile.left) continue;
        const Values stored = store<Pack>(sums[0][s], io_.y, y[s]);
        moments[0] += stored;
        add_products(moments[1], stored, stored);
      }
      move_down(sums);
    }
  }

 private:
  static constexpr int kSide = Window::kSide;
  static constexpr int kStride = Window::kStride;
  static constexpr int kSpan = (kTileColumns - 1) * kStride + kSide;  // The columns of x.

  using Sums = Values[Window::kOverlap + 1][kTileColumns];  // From the current row of y on.

  struct Input {
    int first_row;  // Of the image, in the batch.
    int left;
  };

  // Whether this one of so many rows or columns, under some windows, can lie in the padding.
  __device__ static constexpr bool is_edge(int index, int count) {
    return index < kSide / 2 || index >= count - kSide / 2;
  }

  // Adds the rows of x under kCount rows of the current window, from its row kFirst on. In the
  // padding, it loads the nearest pixel and turns the activation off.
  template <int kFirst, int kCount>
  __device__ void add_rows(Input x, int output_row, Sums& sums) const {
    const int top = output_row * kStride - rows_.padding + kFirst;
    Fetched<Pack> fetched[kCount][kSpan];
    TIC_UNROLL
    for (int r = 0; r < kCount; ++r) {
      const int row = is_edge(kFirst + r, kSide) ? clamp_index(top + r, rows_.input) : top + r;
      const PackRow<Pack> z((x.first_row + row) * columns_.input + x.left, channels_);
      TIC_UNROLL
      for (int k = 0; k < kSpan; ++k) {
        const int column = is_edge(k, kSpan) ? clamp_index(x.left + k, columns_.input) - x.left : k;
        fetched[r][k] = fetch<Pack>(io_.x.z, z[column]);
      }
    }
    TIC_UNROLL
    for (int r = 0; r < kCount; ++r) {
      const Activate in_row =
          activate_.only_if(!is_edge(kFirst + r, kSide) || is_index(top + r, rows_.input));
      TIC_UNROLL
      for (int k = 0; k < kSpan; ++k) {
        const Activate activate =
            in_row.only_if(!is_edge(k, kSpan) || is_index(x.left + k, columns_.input));
        const Values z = Pack::widen(fetched[r][k]);
        add_pixel(make_lanes<Pack::kLanes>([&](int lane) { return activate(affine_(z, lane)); }),
                  kFirst + r, k, sums);
      }
    }
  }

  // The pixel's row and column count from the corner of the current row's first window.
  __device__ void add_pixel(const Values& pixel, int row, int column, Sums& sums) const {
    TIC_UNROLL
    for (int later = 0; later <= Window::kOverlap; ++later) {
      TIC_UNROLL
      for (int s = 0; s < kTileColumns; ++s) {
        const int tap_row = row - later * kStride;
        const int tap_column = column - s * kStride;
        if (!is_index(tap_row, kSide) || !is_index(tap_column, kSide)) continue;
        add_products(sums[later][s], pixel, weights_[tap_row * kSide + tap_column]);
      }
    }
  }

  __device__ static void move_down(Sums& sums) {
    TIC_UNROLL
    for (int s = 0; s < kTileColumns; ++s) {
      TIC_UNROLL
      for (int later = 0; later < Window::kOverlap; ++later) sums[later][s] = sums[later + 1][s];
      sums[Window::kOverlap][s] = {};
    }
  }

  ShortAxis rows_;
  ShortAxis columns_;
  int channels_;
  const DepthwiseForward& io_;
  PackCoefficients<Pack> affine_;
  Activate activate_;
  Values weights_[Window::kTaps];
};

template <typename Pack, typename Window, typename Activate>
__global__ void __launch_bounds__(kTileThreads, kTileBlocksPerSm<Pack, Window>)
    tiled_depthwise_kernel(Sweep sweep, Tiles tiles, DepthwiseForward io, float* partials) {
  LanesOf<Pack> moments[2] = {};
  if (tiles.include_this_thread<Pack>())
    ForwardWalk<Pack, Window, Activate>(sweep, io).walk(tiles.of_this_thread(), moments);
  if (io.sums_moments) store_partial(moments, sweep.channels, partials);
}

template <typename Window>
Tiles tiles_of(const Sweep& sweep) {
  return {sweep, sweep.rows.output, sweep.columns.output, kLanesFor<Window>};
}

}  // namespace

bool has_tiled_depthwise(const Sweep& sweep) {
  bool fits = false;
  with_tile_window(sweep, [&]<typename Window>(Window) {
    fits = sweep.channels % kLanesFor<Window> == 0 && sweep.columns.output >= kTileColumns &&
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

PairSums tiled_depthwise(const Sweep& sweep, const DepthwiseForward& io, std::byte* scratch,
                         Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  Grid grid;
  with_tile_window(sweep, [&]<typename Window>(Window) {
    const Tiles tiles = tiles_of<Window>(sweep);
    grid = tiles.grid(2);
    with_lanes<kLanesFor<Window>>(io.y.storage, [&]<typename Pack>(Pack) {
      launch(is_swish(io.x.affine.activation) ? tiled_depthwise_kernel<Pack, Window, HardSwish>
                                              : tiled_depthwise_kernel<Pack, Window, Clamp>,
             grid, stream, sweep, tiles, io, partials);
    });
  });
  return {{grid.blocks.y, sweep.channels},
          partials,
          sweep.batch * sweep.rows.output * sweep.columns.output};
}

}  // namespace tic::kernels::cuda
