#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <type_traits>

// What lets the host's compiler build the kernels' very source. It is included before each of them.

namespace cuda_double {

struct Launch {
  const void* kernel;
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes;
  cudaStream_t stream;
};

// Only a kernel with shared memory may wait at a barrier.
cudaError_t launch(const Launch& launch, std::function<void()> thread_body);
void wait_at_barrier();
void* block_memory();

// Checks each pointer in a kernel's argument, and makes it one that the host can follow.
void strip_tags(void* argument, size_t bytes);

template <typename T>
void make_usable(T& argument) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&argument);  // It may hold stale pointers.
#endif
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the argument may well be a pointer.
  if constexpr (alignof(T) >= alignof(void*)) strip_tags(static_cast<void*>(&argument), sizeof(T));
}

// Arguments are copied at the launch, as in CUDA.
template <typename... Parameters>
std::function<void()> bind_copies(void (*kernel)(Parameters...), Parameters... copies) {
  (make_usable(copies), ...);
  return [=] { kernel(copies...); };
}

}  // namespace cuda_double

namespace tic::kernels::cuda {

template <typename T>
T* shared_memory() {
  return static_cast<T*>(cuda_double::block_memory());
}

}  // namespace tic::kernels::cuda

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): CUDA's own names.

#undef __global__
#undef __device__
#undef __host__
#undef __launch_bounds__
#define __global__
#define __device__
#define __host__
#define __launch_bounds__(...)

inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

inline void __syncthreads() { cuda_double::wait_at_barrier(); }

template <typename T>
void __stwb(T* to, T value) {
  *to = value;
}

template <typename... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (*kernel)(Parameters...)) {
  return cudaFuncGetAttributes(attributes, reinterpret_cast<const void*>(kernel));
}

template <typename... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute which,
                                 int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), which, value);
}

template <typename... Parameters>
cudaError_t cudaLaunchKernelEx(cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               std::type_identity_t<Parameters>... arguments) {
  return cuda_double::launch({reinterpret_cast<const void*>(kernel), config->gridDim,
                              config->blockDim, config->dynamicSmemBytes, config->stream},
                             cuda_double::bind_copies(kernel, arguments...));
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
