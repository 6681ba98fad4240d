#pragma once

#include "kernels/cuda/reduce.cuh"

// For kernels in which the values of a row depend on each other. A warp takes a row.
namespace tic::kernels::cuda {

constexpr int kRowThreads = 32;
constexpr int kRowsPerBlock = kBlockThreads / kRowThreads;

// With shared memory for reducing up to two floats.
inline Grid warp_for_each(int64_t rows) {
  return {dim3(divide_up(rows, kRowsPerBlock)), dim3(kRowThreads, kRowsPerBlock),
          kBlockThreads * sizeof(Sums<float, 2>)};
}

// It may lie beyond the last row. Such a thread must still take part in reductions.
__device__ inline int64_t thread_row() { return int64_t{blockIdx.x} * blockDim.y + threadIdx.y; }

// Calls visit(column) for this thread's packs of a row.
template <typename Pack, typename Visit>
__device__ void for_each_pack_of_row(int64_t columns, Visit visit) {
  for (int64_t c = threadIdx.x * Pack::kLanes; c < columns; c += kRowThreads * Pack::kLanes)
    visit(c);
}

// Gives each thread the combined values of its row's threads. All of the block must call it.
template <typename T, typename Combine = Plus>
__device__ T reduce_over_row(T value, Combine combine = {}) {
  T* row = shared_memory<T>() + threadIdx.y * kRowThreads;
  row[threadIdx.x] = value;
  __syncthreads();
  T result = row[0];
  for (int k = 1; k < kRowThreads; ++k) result = combine(result, row[k]);
  __syncthreads();  // Before another call overwrites it.
  return result;
}

}  // namespace tic::kernels::cuda
