#pragma once

#include <cmath>

#include "kernels/cuda/loops.cuh"

// Sums whose order depends on the shape alone, so that results repeat bit for bit on any GPU.
namespace tic::kernels::cuda {

template <typename Number, int kCount>
struct Sums {
  Number of[kCount];

  template <typename Other>
  __device__ Sums& operator+=(const Sums<Other, kCount>& more) {
    for (int k = 0; k < kCount; ++k) of[k] += more.of[k];
    return *this;
  }
};

struct Plus {
  template <typename T>
  __device__ T operator()(T a, const T& b) const {
    return a += b;
  }
};

struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Gives each thread the combined values of all threads in its block that share its x. All must call
// it. It needs a T of shared memory for each thread, and blockDim.y must be a power of two.
template <typename T, typename Combine = Plus>
__device__ T reduce_over_y(T value, Combine combine = {}) {
  T* column = shared_memory<T>() + threadIdx.x;
  T& own = column[threadIdx.y * blockDim.x];
  own = value;
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.y < half) own = combine(own, column[(threadIdx.y + half) * blockDim.x]);
  }
  __syncthreads();
  const T result = column[0];
  __syncthreads();  // Before another call overwrites it.
  return result;
}

// A block for each of `count` rows, whose threads reduce values of up to `value_bytes`.
inline Grid block_for_each(int64_t count, size_t value_bytes) {
  return {dim3(count), dim3(1, kBlockThreads), kBlockThreads * value_bytes};
}

}  // namespace tic::kernels::cuda
