#pragma once

#include <cuda_runtime_api.h>

#include "backends/cuda/errors.h"
#include "tests/backends/cuda/on_double.h"

#define EXPECT_BREAKS_RULE(statement, words) \
  EXPECT_DEATH(statement, "CUDA double: broken rule: .*" words)

namespace tic {

// Tests that the double catches each kind of mistake. They start on GPU 0, with a stream.
class DoubleRule : public testing::Test {
 protected:
  static constexpr size_t kBytes = 1024;

  DoubleRule() {
    start_double();
    stream = new_stream();
  }

  static cudaStream_t new_stream() {
    cudaStream_t made = nullptr;
    cuda::check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    return made;
  }

  static cudaEvent_t new_event() {
    cudaEvent_t made = nullptr;
    cuda::check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming));
    return made;
  }

  static float* on_gpu(size_t bytes = kBytes) {
    void* memory = nullptr;
    cuda::check(cudaMalloc(&memory, bytes));
    return static_cast<float*>(memory);
  }

  static float* pinned() {
    void* memory = nullptr;
    cuda::check(cudaHostAlloc(&memory, kBytes, cudaHostAllocPortable));
    return static_cast<float*>(memory);
  }

  // Asks once. In the double, that runs all the work that can run.
  static cudaError_t finish(cudaStream_t which) {
    cudaEvent_t end = new_event();
    cuda::check(cudaEventRecord(end, which));
    return cudaEventQuery(end);
  }

  float first_of(const float* values) const {
    float* copy = pinned();
    cudaMemcpyAsync(copy, values, sizeof(float), cudaMemcpyDeviceToHost, stream);
    cuda::check(finish(stream));
    return *copy;
  }

  cudaStream_t stream;
};

}  // namespace tic
