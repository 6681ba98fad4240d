#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "tests/backends/cuda/double/machine.h"

// A device pointer is a heap pointer with a tag in its top bits. So the host crashes if it follows
// one, and ASan still sees every overrun.
namespace cuda_double {

// Where the bytes really are. They must all lie in one live allocation of the current GPU.
std::byte* on_device(const void* pointer, size_t bytes, size_t alignment = 1);

inline float* floats_on_device(const void* pointer, size_t count,
                               size_t alignment = sizeof(float)) {
  return reinterpret_cast<float*>(on_device(pointer, count * sizeof(float), alignment));
}

// If two streams use the same bytes and either writes them, one must have waited for the other.
// This holds whichever order they happen to run in. It is for the libraries' operands, since a
// kernel's have no known size.
void check_use(const Use& use);
void check_workspace(const void* pointer, size_t bytes, cudaStream_t user);
void check_pinned(const void* pointer, size_t bytes);

}  // namespace cuda_double
