#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/cuda/launch.h"

// Small operations for which plain C++ would give a GPU worse machine code.
namespace tic::kernels::cuda {

// Divides by multiplying. It is exact while (number + 1) * divisor is below 2^64.
class Divisor {
 public:
  struct Result {
    int64_t quotient;
    int remainder;
  };

  explicit Divisor(int64_t divisor) : reciprocal_(UINT64_MAX / divisor), divisor_(divisor) {}

  __device__ Result divide(int64_t number) const {
    const int64_t quotient = __uint128_t{reciprocal_} * static_cast<uint64_t>(number + 1) >> 64;
    return {quotient, static_cast<int>(number - quotient * divisor_)};
  }

 private:
  uint64_t reciprocal_;
  int64_t divisor_;
};

__device__ inline bool is_index(int index, int count) {
  return static_cast<unsigned>(index) < static_cast<unsigned>(count);
}

__device__ inline int clamp_index(int index, int count) {
  const int below_count = index < count ? index : count - 1;
  return below_count > 0 ? below_count : 0;
}

// pointer + step * steps, in one instruction. In any plainer form, ptxas makes the product apart,
// often keeps it in two registers, and adds it with two more instructions.
template <typename T>
__device__ T* advanced(T* pointer, int step, int steps) {
#ifdef __CUDA_ARCH__
  if (steps == 0) return pointer;
  asm("{ .reg .s32 low, high; mov.b64 {low, high}, %0;"
      "mad.lo.cc.s32 low, %1, %2, low; madc.hi.s32 high, %1, %2, high;"
      "mov.b64 %0, {low, high}; }"
      : "+l"(pointer)
      : "r"(step), "r"(steps * int{sizeof(T)}));
  return pointer;
#else
  return pointer + int64_t{step} * steps;
#endif
}

// A plain load, which nvcc may not move down into the branch that uses its result.
template <typename T>
__device__ T load_here(const T* from) {
#ifdef __CUDA_ARCH__
  return __ldca(from);
#else
  return *from;
#endif
}

// NaN stays NaN.
__device__ inline float clamp_between(float low, float high, float x) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(low));
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(high));
  return x;
#else
  if (x < low) return low;
  return x > high ? high : x;
#endif
}

// Clamps to [0, 1], as a part of the instruction that made x. NaN becomes zero.
__device__ inline float saturate(float x) {
#ifdef __CUDA_ARCH__
  return __saturatef(x);
#else
  if (x > 1) return 1;
  return x > 0 ? x : 0;
#endif
}

// To within two units in the last place.
__device__ inline float reciprocal_of(int count) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, count);
#else
  return 1.0F / count;
#endif
}

}  // namespace tic::kernels::cuda
