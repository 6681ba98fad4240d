#pragma once

#include <bit>

#include "kernels/cuda/reduce.cuh"

// A two-stage reduction over each channel's pixels. In the first launch, which does other work too,
// threads add short runs in float, and each block stores its partial sum. The second launch adds
// the partial sums in double.
namespace tic::kernels::cuda {

// Enough blocks to fill the largest GPU, and few enough for the second launch to be short.
constexpr GridLimits kReductionLimits{.min_pixels_per_thread = 16, .max_blocks = 1024};

// For a kernel whose threads end with `sums_at_once` packs to add up.
inline Grid reduction_grid(Pixels pixels, int lanes, int sums_at_once,
                           GridLimits limits = kReductionLimits) {
  Grid grid = grid_over(pixels, lanes, limits);
  grid.shared_bytes = sizeof(float) * grid.threads.x * grid.threads.y * lanes * sums_at_once;
  return grid;
}

// The size of the partial sums, whichever pack the launch uses.
inline size_t partials_bytes(Pixels pixels, int sums, GridLimits limits = kReductionLimits) {
  unsigned blocks = 0;
  for (const int lanes : {OneValue::kLanes, FourFloats::kLanes, EightBfloats::kLanes}) {
    if (pixels.channels % lanes != 0) continue;
    blocks = std::max(blocks, grid_over(pixels, lanes, limits).blocks.y);
  }
  return sizeof(float) * blocks * sums * pixels.channels;
}

// Adds up the threads that share a channel, and calls keep(which of the sums, channel, the block's
// total). All threads of the block must call it.
template <int kSums, int kLanes, typename Keep>
__device__ void sum_over_block(const Lanes<kLanes> (&sums)[kSums], int64_t channels, Keep keep) {
  const int width = blockDim.x * kLanes;
  const int columns = kSums * width;
  auto* table = shared_memory<float>();
  for (int k = 0; k < kSums; ++k) {
    float* own = table + threadIdx.y * columns + k * width + threadIdx.x * kLanes;
    for (int lane = 0; lane < kLanes; ++lane) own[lane] = sums[k][lane];
  }
  __syncthreads();
  const int rows = blockDim.y;
  const int threads = blockDim.x * rows;
  for (int column = threadIdx.y * blockDim.x + threadIdx.x; column < columns; column += threads) {
    float total = 0;
    for (int row = 0; row < rows; ++row) total += table[row * columns + column];
    const int64_t channel = int64_t{blockIdx.x} * width + column % width;
    if (channel < channels) keep(column / width, channel, total);
  }
}

// The partial sums are [block, sum, channel].
template <int kSums, int kLanes>
__device__ void store_partial(const Lanes<kLanes> (&sums)[kSums], int64_t channels,
                              float* partials) {
  sum_over_block(sums, channels, [&](int k, int64_t channel, float total) {
    partials[(int64_t{blockIdx.y} * kSums + k) * channels + channel] = total;
  });
}

template <int kSums, typename Finish>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    reduce_partials_kernel(Pixels blocks, const float* partials, Finish finish) {
  wait_for_inputs();
  constexpr int kBlocksAtOnce = 8;
  const int64_t channel = thread_channel<OneValue>();
  const bool is_inside = channel < blocks.channels;
  const int count = is_inside ? blocks.count : 0;
  const int stride = blockDim.y;
  Sums<double, kSums> sums{};
  TIC_KEEP_LOOP
  for (int first = threadIdx.y; first < count; first += kBlocksAtOnce * stride) {
    Sums<float, kSums> terms[kBlocksAtOnce] = {};
    TIC_UNROLL
    for (int b = 0; b < kBlocksAtOnce; ++b) {
      const int64_t block = first + b * stride;
      for (int k = 0; k < kSums && block < count; ++k)
        terms[b].of[k] = partials[(block * kSums + k) * blocks.channels + channel];
    }
    for (const Sums<float, kSums>& term : terms) sums += term;
  }
  sums = reduce_over_y(sums);
  if (is_inside && threadIdx.y == 0) finish(channel, sums);
}

// Calls finish(channel, Sums<double, kSums>) for each channel.
template <int kSums, typename Finish>
void reduce_partials(Pixels blocks, const float* partials, Stream stream, Finish finish) {
  // A sector's channels leave the most threads for the blocks. Many channels fill the GPU anyway.
  constexpr int64_t kManyChannels = 4096;
  constexpr int kFloatsInALine = 32;
  constexpr int kFloatsInASector = 8;
  const uint64_t least_width = blocks.channels >= kManyChannels ? kFloatsInALine : kFloatsInASector;
  const uint64_t height =
      std::min(std::bit_floor<uint64_t>(blocks.count), kBlockThreads / least_width);
  const uint64_t width = std::min<uint64_t>(kBlockThreads / height, blocks.channels);
  const Grid grid{dim3(divide_up(blocks.channels, width)), dim3(width, height),
                  width * height * sizeof(Sums<double, kSums>)};
  launch(reduce_partials_kernel<kSums, Finish>, grid, stream, blocks, partials, finish);
}

}  // namespace tic::kernels::cuda
