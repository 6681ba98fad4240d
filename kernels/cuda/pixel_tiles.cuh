#pragma once

#include "kernels/cuda/activations.cuh"
#include "kernels/cuda/pointwise.h"
#include "kernels/cuda/short_axis.cuh"
#include "kernels/cuda/tensor_cores.cuh"

// How the pointwise kernels bring tiles of pixels into shared memory: as matrices with a row for
// each pixel. A block has two stages, and copies into one while it works on the other.
namespace tic::kernels::cuda {

// Batch norms take narrow packs, whose coefficients are fewer to load and to keep.
using FourBfloats = Bfloats<4>;

__host__ __device__ inline int round_up(int count, int unit) {
  return (count + unit - 1) / unit * unit;
}

// Places matrices one after another.
class SharedLayout {
 public:
  // Both sides are whole squares. Half a square more spreads a column over all the banks.
  SharedMatrix add(int rows, int columns) {
    const SharedMatrix matrix{values_, round_up(columns, kSquare) + kSquare / 2};
    values_ += round_up(rows, kSquare) * matrix.stride;
    return matrix;
  }

  int values() const { return values_; }

 private:
  int values_ = 0;
};

__device__ inline SharedMatrix in_stage(SharedMatrix matrix, int stage_start) {
  return {matrix.first + stage_start, matrix.stride};
}

// What is beyond a matrix's columns must add nothing to a product.
__device__ inline void clear_shared_memory(int values) {
  const int packs = values / EightBfloats::kLanes;
  for (int k = threadIdx.x; k < packs; k += blockDim.x) shared_memory<uint4>()[k] = {};
  __syncthreads();
}

// Deals a matrix's packs out to a block's threads, so that each keeps to one column.
template <typename Pack>
class ColumnShares {
 public:
  ColumnShares(int columns, int threads)
      : packs_(divide_up(columns, Pack::kLanes)),
        reciprocal_(divide_up(1 << kBits, packs_)),
        rows_at_once_(threads / packs_) {}

  bool is_possible() const { return rows_at_once_ > 0; }

  __device__ int first_row() const { return threadIdx.x * reciprocal_ >> kBits; }
  __device__ int row_step() const { return rows_at_once_; }
  __device__ int column() const { return (threadIdx.x - first_row() * packs_) * Pack::kLanes; }
  __device__ bool has_share_of(int columns) const {
    return first_row() < rows_at_once_ && column() < columns;
  }

 private:
  static constexpr int kBits = 20;  // Exact for up to 1,024 threads and packs.

  int packs_;
  unsigned reciprocal_;
  int rows_at_once_;
};

struct Span {
  int first;
  int count;
};

// The span of this index, when `all` are cut into spans of `size`.
__device__ inline Span span_of(int index, int size, int all) {
  const int left = all - index * size;
  return {index * size, left < size ? left : size};
}

__device__ inline void start_tile(ImageIn image, Span pixels, int channels,
                                  ColumnShares<EightBfloats> shares, SharedMatrix to) {
  if (!shares.has_share_of(channels)) return;
  const int depth = image.depth;
  const uint16_t* from =
      static_cast<const uint16_t*>(image.data) + (int64_t{pixels.first} * depth + shares.column());
  TIC_KEEP_LOOP
  for (int row = shares.first_row(); row < pixels.count; row += shares.row_step())
    start_copy(advanced(from, depth, row), to.at(row, shares.column()));
}

// The values under each window, in the order of the weights.
class Patches {
 public:
  explicit Patches(const formulas::Sweep& sweep)
      : sweep_(sweep),
        by_rows_(sweep.rows.output),
        by_columns_(sweep.columns.output),
        by_line_(sweep.columns.window * sweep.channels),
        packs_(divide_up(sweep.rows.window * sweep.columns.window * sweep.channels, kLanes)) {}

  // A warp takes the same pack of neighbouring pixels, which lie close together.
  __device__ void gather(ImageIn image, Span pixels, SharedMatrix to) const {
    const int warps = blockDim.x / kWarpThreads;
    const int pack_step = divide_up(warps * kWarpThreads, round_up(pixels.count, kWarpThreads));
    const int row_step = warps / pack_step * kWarpThreads;
    if (warp_index() / pack_step * kWarpThreads >= row_step) return;
    for (int row = warp_index() / pack_step * kWarpThreads + lane_index(); row < pixels.count;
         row += row_step) {
      const Corner corner = corner_of(image, pixels.first + row);
      for (int pack = warp_index() % pack_step; pack < packs_; pack += pack_step)
        to.pack_at<EightBfloats>(row, pack * kLanes) = fetch_pack(corner, pack);
    }
  }

 private:
  static constexpr int kLanes = EightBfloats::kLanes;

  // Of a window, which may lie in the padding. A line is a row of the image, as values.
  struct Corner {
    const uint16_t* image;
    int row;
    int in_line;
  };

  __device__ int image_line() const { return sweep_.columns.input * sweep_.channels; }

  __device__ Corner corner_of(ImageIn images, int pixel) const {
    const ShortAxis rows(sweep_.rows);
    const ShortAxis columns(sweep_.columns);
    const auto [line, column] = by_columns_.divide(pixel);
    const auto [image, row] = by_rows_.divide(line);
    return {static_cast<const uint16_t*>(images.data) + image * rows.input * image_line(),
            row * rows.stride - rows.padding,
            (column * columns.stride - columns.padding) * static_cast<int>(sweep_.channels)};
  }

  __device__ uint4 fetch_pack(Corner corner, int pack) const {
    const ShortAxis rows(sweep_.rows);
    const int window_line = sweep_.columns.window * sweep_.channels;
    const Divisor::Result start = by_line_.divide(pack * kLanes);
    int row = start.quotient;
    int in_line = start.remainder;
    uint32_t values[kLanes];
    TIC_UNROLL
    for (uint32_t& value : values) {
      const bool is_inside = row < rows.window && is_index(corner.row + row, rows.input) &&
                             is_index(corner.in_line + in_line, image_line());
      const int index = (corner.row + row) * image_line() + corner.in_line + in_line;
      value = is_inside ? corner.image[index] : 0;
      const bool ends_line = ++in_line == window_line;
      row += ends_line ? 1 : 0;
      in_line = ends_line ? 0 : in_line;
    }
    const auto pair = [&](int k) { return values[k] | values[k + 1] << 16; };
    return {pair(0), pair(2), pair(4), pair(6)};
  }

  formulas::Sweep sweep_;
  Divisor by_rows_;
  Divisor by_columns_;
  Divisor by_line_;
  int packs_;
};

// Calls use(the activation's class). A loop inside it then has no choice left to make.
template <typename Use>
__device__ void with_activation(formulas::Activation activation, Use use) {
  if (is_clamp(activation)) return use(Clamp(activation));
  is_smooth(activation) ? use(Silu(activation)) : use(HardSwish(activation));
}

// `to` may be `z`.
__device__ inline void normalize_tile(SharedMatrix z, const ChannelAffine& affine, int rows,
                                      int channels, ColumnShares<FourBfloats> shares,
                                      SharedMatrix to) {
  if (!shares.has_share_of(channels)) return;
  const int column = shares.column();
  const Lanes<4> scale = load_floats<4>(affine.scale + column);
  const Lanes<4> shift = load_floats<4>(affine.shift + column);
  with_activation(affine.activation, [&](auto activate) {
    const auto fetch_z = [&](int row) { return z.pack_at<FourBfloats>(row, column); };
    const auto normalize = [&](int row, Fetched<FourBfloats> fetched) {
      const Lanes<4> values = FourBfloats::widen(fetched);
      to.pack_at<FourBfloats>(row, column) = FourBfloats::narrow(
          make_lanes<4>([&](int k) { return activate(fmaf(values[k], scale[k], shift[k])); }));
    };
    fetch_and_use<kPixelsAtOnce>(shares.first_row(), rows, shares.row_step(), fetch_z, normalize);
  });
}

}  // namespace tic::kernels::cuda
