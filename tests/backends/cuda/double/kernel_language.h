#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <utility>

// What lets the host's compiler build the kernels' very source. It is included before each of them.

namespace cuda_double {

struct Launch {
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

template <typename... Parameters, size_t... kIndex>
std::function<void()> bind_arguments(void (*kernel)(Parameters...), void** arguments,
                                     std::index_sequence<kIndex...> /*indices*/) {
  return bind_copies(kernel, *static_cast<Parameters*>(arguments[kIndex])...);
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
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                             void** arguments, size_t shared_bytes, cudaStream_t stream) {
  return cuda_double::launch(
      {blocks, threads, shared_bytes, stream},
      cuda_double::bind_arguments(kernel, arguments, std::index_sequence_for<Parameters...>()));
}

// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
