#pragma once

#include "kernels/cuda/pixel_tiles.cuh"

// A tile of pixels times a block's weights. A warp keeps to one band of the product's channels.
namespace tic::kernels::cuda {

constexpr int kBand = 2 * kSquare;

// An accumulator gives a thread four pairs of a band's channels, eight apart. The weights are
// stored with their channels shuffled so that those pairs are neighbours, and a thread has a whole
// pack.
__device__ inline int shuffled(int channel) {
  return channel / kBand * kBand + channel % 8 / 2 * 8 + channel % kBand / 8 * 2 + channel % 2;
}

// Rounds the weights, [channels, depth], into shared memory.
template <Summed kSummed>
__device__ void load_weights(const float* weights, int channels, int depth,
                             ColumnShares<FourBfloats> shares, SharedMatrix to) {
  constexpr int kRowsAtOnce = 8;
  if (!shares.has_share_of(depth)) return;
  const int column = shares.column();
  const auto fetch_row = [&](int row) { return load_floats<4>(weights + (row * depth + column)); };
  const auto store_row = [&](int row, const Lanes<4>& values) {
    const uint2 pairs = FourBfloats::narrow(values);
    if constexpr (kSummed == Summed::kColumns) {
      to.pack_at<FourBfloats>(shuffled(row), column) = pairs;
    } else {
      to.pack_at<Bfloats<2>>(row, shuffled(column)) = pairs.x;
      to.pack_at<Bfloats<2>>(row, shuffled(column + 2)) = pairs.y;
    }
  };
  fetch_and_use<kRowsAtOnce>(shares.first_row(), channels, shares.row_step(), fetch_row, store_row);
}

// Deals the product's bands out to a block's warps. Those of one band take turns at the pixels.
class Bands {
 public:
  Bands(int channels, int warps)
      : count_(divide_up(channels, kBand)),
        reciprocal_(divide_up(1 << kBits, count_)),
        turns_(warps / count_) {}

  bool is_possible() const { return turns_ > 0; }
  size_t bytes_to_sum() const { return sizeof(float) * turns_ * kSumRows * 2 * count_ * kBand; }

  // Of this thread's pack.
  __device__ int column() const { return first_column() + lane_index() % 4 * 8; }

  // Calls use(row, this thread's pack of the product) for the rows that are this thread's. A warp
  // takes kSquares squares of rows at once, which then share their loads of the weights.
  template <Summed kWeights, int kSquares, typename Use>
  __device__ void multiply(SharedMatrix tile, int rows, int inner_count, SharedMatrix weights,
                           Use use) const {
    constexpr int kRows = kSquares * kSquare;
    if (turn() >= turns_) return;
    TIC_KEEP_LOOP
    for (int top = turn() * kRows; top < rows; top += turns_ * kRows) {
      Accumulator sums[kSquares][2] = {};
      TIC_KEEP_LOOP
      for (int inner = 0; inner < inner_count; inner += kSquare) {
        const Fragment<kWeights> left(weights, first_column(), inner);
        const Fragment<kWeights> right(weights, first_column() + kSquare, inner);
        TIC_UNROLL
        for (int k = 0; k < kSquares; ++k) {
          const Fragment<Summed::kColumns> pixels(tile, top + k * kSquare, inner);
          sums[k][0].add_product(pixels, left);
          sums[k][1].add_product(pixels, right);
        }
      }
      TIC_UNROLL
      for (int k = 0; k < 2 * kSquares; ++k) {
        const int row = top + k / 2 * kSquare + Accumulator::row(k % 2);
        if (row < rows) use(row, pack_of(sums[k / 2], k % 2));
      }
    }
  }

  // Adds up the threads that share a channel, into [block, sum, channel]. All threads must call it,
  // and it overwrites shared memory.
  __device__ void store_partial(const Lanes<8> (&sums)[2], int channels, float* partials) const {
    const int width = count_ * kBand;
    auto* table = shared_memory<float>();
    __syncthreads();
    if (turn() < turns_) {
      float* own = table + (turn() * kSumRows + Accumulator::row(0)) * 2 * width + column();
      TIC_UNROLL
      for (int k = 0; k < 2; ++k) *reinterpret_cast<Aligned*>(own + k * width) = {sums[k]};
    }
    __syncthreads();
    for (int index = threadIdx.x; index < 2 * width; index += blockDim.x) {
      float total = 0;
      for (int row = 0; row < turns_ * kSumRows; ++row) total += table[row * 2 * width + index];
      const int which = index < width ? 0 : 1;
      const int channel = index - which * width;
      if (channel < channels) partials[(blockIdx.x * 2 + which) * channels + channel] = total;
    }
  }

 private:
  static constexpr int kBits = 10;    // Exact for up to 32 warps.
  static constexpr int kSumRows = 8;  // So many of a warp's threads have the same pack.

  struct alignas(16) Aligned {
    Lanes<8> lanes;
  };

  __device__ int turn() const { return warp_index() * reciprocal_ >> kBits; }
  __device__ int first_column() const { return (warp_index() - turn() * count_) * kBand; }

  __device__ static Lanes<8> pack_of(const Accumulator (&band)[2], int lower) {
    return make_lanes<8>([&](int lane) {
      const float2 pair = band[lane / 4].pairs[lane / 2 % 2][lower];
      return lane % 2 == 0 ? pair.x : pair.y;
    });
  }

  int count_;
  int reciprocal_;
  int turns_;
};

}  // namespace tic::kernels::cuda
