#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "kernels/cuda/packs.cuh"

// Grids, launches and grid-stride loops. The kernels keep to the part of CUDA that the tests can
// also run on the host: no <<<>>>, no static shared memory, no atomics and no CUB.
namespace tic::kernels::cuda {

constexpr int kBlockThreads = 256;

// For launch bounds. Left to choose, ptxas spills a few registers to fit one more block on a
// multiprocessor.
constexpr int kMinBlocksPerSm = 2;

// Several waves on the largest GPU. Beyond this, each thread takes more values.
constexpr int64_t kMaxBlocks = 4096;

// A thread fetches so many pixels before it uses one, or half as many where registers are short.
constexpr int kPixelsAtOnce = 4;

#ifdef __CUDACC__
template <typename T>
__device__ T* shared_memory() {
  extern __shared__ float4 block_memory[];
  return reinterpret_cast<T*>(block_memory);
}
#endif

struct Grid {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
};

// From Hopper on, a kernel's blocks start while the kernel before it is still ending, which hides
// the microsecond that a launch takes. So every kernel calls this before it touches global memory.
__device__ inline void wait_for_inputs() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw LaunchFailure(status);
}

template <typename... Parameters>
void launch(void (*kernel)(Parameters...), const Grid& grid, Stream stream,
            std::type_identity_t<Parameters>... arguments) {
  constexpr int kFirstPtxThatWaits = 90;
  cudaFuncAttributes compiled{};
  require(cudaFuncGetAttributes(&compiled, kernel));
  if (std::cmp_greater(grid.shared_bytes, compiled.maxDynamicSharedSizeBytes)) {
    require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(grid.shared_bytes)));
  }
  cudaLaunchAttribute early_start{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const bool starts_early = compiled.ptxVersion >= kFirstPtxThatWaits;
  cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                            stream,      &early_start, starts_early ? 1U : 0U};
  require(cudaLaunchKernelEx(&config, kernel, arguments...));
}

__host__ __device__ inline int64_t divide_up(int64_t count, int64_t unit) {
  return (count + unit - 1) / unit;
}

// Limits on a kernel's grid.
struct GridLimits {
  int64_t threads = kBlockThreads;  // In a block, at most.
  int64_t min_pixels_per_thread = 1;
  int64_t max_blocks = kMaxBlocks;
};

// x runs over the packs of a pixel and y over pixels, so a warp's packs follow each other in
// memory.
inline Grid grid_over(Pixels pixels, int lanes, GridLimits limits = {}) {
  constexpr int64_t kWarp = 32;
  const int64_t packs = pixels.channels / lanes;
  const int64_t rows = divide_up(pixels.count, limits.min_pixels_per_thread);
  const int64_t across = divide_up(packs, std::max(kWarp, limits.threads / rows));
  const int64_t width = divide_up(packs, across);
  const int64_t height = std::min(limits.threads / width, rows);
  const int64_t down = std::min(divide_up(rows, height), divide_up(limits.max_blocks, across));
  return {dim3(across, down), dim3(width, height)};
}

// The first channel of this thread's pack. It may lie beyond the last channel.
template <typename Pack>
__device__ int64_t thread_channel() {
  return (int64_t{blockIdx.x} * blockDim.x + threadIdx.x) * Pack::kLanes;
}

// Calls visit(pixel) for this thread's share of `count` pixels.
template <typename Visit>
__device__ void grid_stride_pixels(int64_t count, Visit visit) {
  const int64_t stride = int64_t{gridDim.y} * blockDim.y;
  for (int64_t pixel = int64_t{blockIdx.y} * blockDim.y + threadIdx.y; pixel < count;
       pixel += stride) {
    visit(pixel);
  }
}

// Calls use(pixel, fetch(pixel)) for pixels a stride apart. It fetches kAtOnce of them before it
// uses one, so that their loads are in flight together.
template <int kAtOnce, typename Index, typename Fetch, typename Use>
__device__ void fetch_and_use(Index begin, std::type_identity_t<Index> end,
                              std::type_identity_t<Index> stride, Fetch fetch, Use use) {
  TIC_KEEP_LOOP
  for (Index first = begin; first < end; first += kAtOnce * stride) {
    decltype(fetch(first)) fetched[kAtOnce] = {};
    TIC_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (first + k * stride < end) fetched[k] = fetch(first + k * stride);
    }
    TIC_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (first + k * stride < end) use(first + k * stride, fetched[k]);
    }
  }
}

// The same for this thread's share of `count` pixels.
template <int kAtOnce, typename Fetch, typename Use>
__device__ void grid_stride_fetches(int64_t count, Fetch fetch, Use use) {
  fetch_and_use<kAtOnce>(int64_t{blockIdx.y} * blockDim.y + threadIdx.y, count,
                         int64_t{gridDim.y} * blockDim.y, fetch, use);
}

// Calls visit(index) for this thread's share of `count`, in a grid from grid_along.
template <typename Visit>
__device__ void grid_stride_loop(int64_t count, Visit visit) {
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) visit(i);
}

inline Grid grid_along(int64_t count) {
  return {dim3(std::min(divide_up(count, kBlockThreads), kMaxBlocks)),
          dim3(std::min<int64_t>(count, kBlockThreads))};
}

template <typename Body>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    each_index_kernel(int64_t count, Body body) {
  wait_for_inputs();
  grid_stride_loop(count, body);
}

// Calls body(index) for each index below `count`. It is for kernels with little to do.
template <typename Body>
void for_each_index(int64_t count, Stream stream, Body body) {
  launch(each_index_kernel<Body>, grid_along(count), stream, count, body);
}

}  // namespace tic::kernels::cuda
