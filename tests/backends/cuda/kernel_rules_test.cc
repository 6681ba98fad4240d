// Kernels with planted faults.

#include <cmath>

#include "tests/backends/cuda/double/kernel_language.h"
#include "tests/backends/cuda/rules.h"
// It needs the kernel language.
#include "kernels/cuda/loops.cuh"

namespace tic {
namespace {

using kernels::cuda::Grid;
using kernels::cuda::launch;
using kernels::cuda::shared_memory;

const Grid kPair{dim3(1), dim3(2), 2 * sizeof(float)};

__global__ void swap_through_shared(float* out, bool with_barrier) {
  shared_memory<float>()[threadIdx.x] = 10.0F + threadIdx.x;
  if (with_barrier) __syncthreads();
  out[threadIdx.x] = shared_memory<float>()[1 - threadIdx.x];
}

__global__ void leave_early() {
  if (threadIdx.x == 0) return;
  __syncthreads();
}

__global__ void write_own_index(float* out) { *out = threadIdx.x; }

TEST_F(DoubleRule, AMissingBarrierReadsNaN) {
  float* out = on_gpu();
  launch(swap_through_shared, kPair, stream, out, true);
  EXPECT_EQ(first_of(out), 11);
  launch(swap_through_shared, kPair, stream, out, false);
  EXPECT_TRUE(std::isnan(first_of(out)));
}

TEST_F(DoubleRule, ARaceDependsOnTheOrder) {
  for (const bool reverse : {false, true}) {
    start_double(reverse ? "reverse=1" : "");
    stream = new_stream();
    float* out = on_gpu();
    launch(write_own_index, kPair, stream, out);
    EXPECT_EQ(first_of(out), reverse ? 0 : 1);
  }
}

TEST_F(DoubleRule, AllThreadsReachABarrier) {
  launch(leave_early, kPair, stream);
  EXPECT_BREAKS_RULE(finish(stream), "reach each barrier");
}

TEST_F(DoubleRule, BarriersNeedSharedMemory) {
  launch(leave_early, {dim3(1), dim3(2)}, stream);
  EXPECT_BREAKS_RULE(finish(stream), "only a kernel with shared memory");
}

TEST_F(DoubleRule, ALaunchIsWithinTheLimits) {
  for (const Grid& grid :
       {Grid{dim3(0), dim3(1)}, Grid{dim3(1, 65536), dim3(1)}, Grid{dim3(1), dim3(64, 32)}}) {
    EXPECT_BREAKS_RULE(launch(leave_early, grid, stream), "CUDA's limits");
  }
}

TEST_F(DoubleRule, MoreSharedMemoryIsAskedForAndIsThere) {
  cudaLaunchConfig_t unasked{dim3(1), dim3(1), 49153, stream};
  EXPECT_BREAKS_RULE(cudaLaunchKernelEx(&unasked, leave_early), "CUDA's limits");
  launch(leave_early, {dim3(1), dim3(1), 49153}, stream);
  EXPECT_BREAKS_RULE(launch(leave_early, {dim3(1), dim3(1), 228 << 10}, stream),
                     "than the GPU has");
}

#ifdef __SANITIZE_ADDRESS__
TEST_F(DoubleRule, AsanSeesOverrunsOfGlobalAndSharedMemory) {
  EXPECT_DEATH(
      (launch(swap_through_shared, kPair, stream, on_gpu(sizeof(float)), true), finish(stream)),
      "heap-buffer-overflow");
  const Grid too_little{dim3(1), dim3(2), sizeof(float)};
  EXPECT_DEATH((launch(swap_through_shared, too_little, stream, on_gpu(), true), finish(stream)),
               "heap-buffer-overflow");
}
#endif

}  // namespace
}  // namespace tic
