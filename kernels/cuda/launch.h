#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <exception>

#include "kernels/formulas/host_device.h"

// What all launchers have in common. Each queues its kernels on the stream and returns. Pointers
// are the device's, and channels come last. An output may be the input of the same shape wherever
// the op allows that.
namespace tic::kernels::cuda {

using Stream = cudaStream_t;

struct GpuSize {
  int multiprocessors;
  int shared_bytes;  // The most for one block.
};

// A tensor as [count, channels].
struct Pixels {
  int64_t count;
  int64_t channels;
};

// How an image's values are stored. Arithmetic is in float either way.
enum class Storage : int64_t { kFloat32, kBfloat16 };

// The channels, from `first` on, of a tensor that has `depth` of them. Null for none.
struct ImageIn {
  const void* data = nullptr;
  Storage storage = Storage::kFloat32;
  int64_t depth = 0;
  int64_t first = 0;
};

struct ImageOut {
  void* data = nullptr;
  Storage storage = Storage::kFloat32;
  int64_t depth = 0;
  int64_t first = 0;

  TIC_FORMULA operator ImageIn() const { return {data, storage, depth, first}; }
};

struct LaunchFailure : std::exception {
  explicit LaunchFailure(cudaError_t status) : status(status) {}
  const char* what() const noexcept override { return cudaGetErrorString(status); }

  cudaError_t status;
};

}  // namespace tic::kernels::cuda
