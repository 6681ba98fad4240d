#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

// A device pointer is a heap pointer with a tag in its top bits. So the host crashes if it follows
// one, and ASan still sees every overrun.
namespace cuda_double {

// Where the bytes really are. They must all lie in one live allocation of the current GPU.
std::byte* on_device(const void* pointer, size_t bytes, size_t alignment = 1);

inline float* floats_on_device(const void* pointer, size_t count,
                               size_t alignment = sizeof(float)) {
  return reinterpret_cast<float*>(on_device(pointer, count * sizeof(float), alignment));
}

void check_workspace(const void* pointer, size_t bytes, cudaStream_t user);
void check_pinned(const void* pointer, size_t bytes);

}  // namespace cuda_double
