#pragma once

#include <cuda_bf16.h>

#include <cmath>
#include <cstring>
#include <initializer_list>

#include "kernels/cuda/launch.h"

// Vectorized access. A thread takes a pack of neighbouring channels, which it loads or stores at
// once: 16 bytes, or a single value where the channels do not divide into those.
namespace tic::kernels::cuda {

template <int kCount>
struct Lanes {
  float of[kCount];

  __device__ float& operator[](int lane) { return of[lane]; }
  __device__ float operator[](int lane) const { return of[lane]; }
};

// The lanes of compute(lane).
template <int kCount, typename Compute>
__device__ Lanes<kCount> make_lanes(Compute compute) {
  Lanes<kCount> lanes;
  for (int lane = 0; lane < kCount; ++lane) lanes[lane] = compute(lane);
  return lanes;
}

template <int kCount>
__device__ Lanes<kCount>& operator+=(Lanes<kCount>& sums, const Lanes<kCount>& terms) {
  for (int lane = 0; lane < kCount; ++lane) sums[lane] += terms[lane];
  return sums;
}

template <int kCount>
__device__ void add_products(Lanes<kCount>& sums, const Lanes<kCount>& a, const Lanes<kCount>& b) {
  for (int lane = 0; lane < kCount; ++lane) sums[lane] = fmaf(a[lane], b[lane], sums[lane]);
}

template <int kCount>
__device__ Lanes<kCount> load_floats(const float* from) {
  if constexpr (kCount == 1) {
    return {*from};
  } else {
    Lanes<kCount> lanes;
    for (int lane = 0; lane < kCount; lane += 4) {
      const float4 four = *reinterpret_cast<const float4*>(from + lane);
      lanes[lane] = four.x;
      lanes[lane + 1] = four.y;
      lanes[lane + 2] = four.z;
      lanes[lane + 3] = four.w;
    }
    return lanes;
  }
}

// __stwb is a plain store to global memory. An assignment would be cut into four by nvcc.
template <int kCount>
__device__ void store_floats(const Lanes<kCount>& lanes, float* to) {
  if constexpr (kCount == 1) {
    *to = lanes[0];
  } else {
    for (int lane = 0; lane < kCount; lane += 4) {
      __stwb(reinterpret_cast<float4*>(to + lane),
             float4{lanes[lane], lanes[lane + 1], lanes[lane + 2], lanes[lane + 3]});
    }
  }
}

template <typename To, typename From>
__device__ To bit_cast(From from) {
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(to));
  return to;
}

// A bfloat16 is the upper half of a float.
__device__ inline float lower_of(uint32_t pair) { return bit_cast<float>(pair << 16); }
__device__ inline float upper_of(uint32_t pair) { return bit_cast<float>(pair & 0xFFFF0000); }

__device__ inline uint32_t rounded_pair(float lower, float upper) {
  return bit_cast<uint32_t>(__floats2bfloat162_rn(lower, upper));
}

// `store` returns the values as they are stored.
struct FourFloats {
  static constexpr int kLanes = 4;

  __device__ static Lanes<4> load(ImageIn image, int64_t index) {
    return load_floats<4>(static_cast<const float*>(image.data) + index);
  }
  __device__ static Lanes<4> store(const Lanes<4>& lanes, ImageOut image, int64_t index) {
    store_floats(lanes, static_cast<float*>(image.data) + index);
    return lanes;
  }
};

struct EightBfloats {
  static constexpr int kLanes = 8;

  __device__ static Lanes<8> load(ImageIn image, int64_t index) {
    return widen(*reinterpret_cast<const uint4*>(static_cast<const uint16_t*>(image.data) + index));
  }
  __device__ static Lanes<8> store(const Lanes<8>& lanes, ImageOut image, int64_t index) {
    const uint4 pairs = {rounded_pair(lanes[0], lanes[1]), rounded_pair(lanes[2], lanes[3]),
                         rounded_pair(lanes[4], lanes[5]), rounded_pair(lanes[6], lanes[7])};
    __stwb(reinterpret_cast<uint4*>(static_cast<uint16_t*>(image.data) + index), pairs);
    return widen(pairs);
  }

 private:
  __device__ static Lanes<8> widen(uint4 pairs) {
    return {lower_of(pairs.x), upper_of(pairs.x), lower_of(pairs.y), upper_of(pairs.y),
            lower_of(pairs.z), upper_of(pairs.z), lower_of(pairs.w), upper_of(pairs.w)};
  }
};

// Of either storage.
struct OneValue {
  static constexpr int kLanes = 1;

  __device__ static Lanes<1> load(ImageIn image, int64_t index) {
    if (image.storage == Storage::kFloat32) return {static_cast<const float*>(image.data)[index]};
    return {lower_of(static_cast<const uint16_t*>(image.data)[index])};
  }
  __device__ static Lanes<1> store(Lanes<1> value, ImageOut image, int64_t index) {
    if (image.storage == Storage::kFloat32)
      return {static_cast<float*>(image.data)[index] = value[0]};
    const uint32_t pair = rounded_pair(value[0], 0);
    static_cast<uint16_t*>(image.data)[index] = static_cast<uint16_t>(pair);
    return {lower_of(pair)};
  }
};

template <typename Pack>
using LanesOf = Lanes<Pack::kLanes>;

template <typename Pack>
__device__ LanesOf<Pack> load(ImageIn image, int64_t pixel, int64_t channel) {
  return Pack::load(image, pixel * image.depth + image.first + channel);
}

template <typename Pack>
__device__ LanesOf<Pack> store(const LanesOf<Pack>& lanes, ImageOut image, int64_t pixel,
                               int64_t channel) {
  return Pack::store(lanes, image, pixel * image.depth + image.first + channel);
}

// For kernels that are not worth packing.
__device__ inline float value_at(ImageIn image, int64_t index) {
  return OneValue::load(image, index)[0];
}
__device__ inline void set_value(ImageOut image, int64_t index, float value) {
  OneValue::store({value}, image, index);
}

inline int lanes_of(Storage storage) {
  return storage == Storage::kFloat32 ? FourFloats::kLanes : EightBfloats::kLanes;
}

// Calls use(the widest pack that fits so many channels of each image). All have one storage, and
// the first is never null.
template <typename Use>
void with_pack(int64_t channels, std::initializer_list<ImageIn> images, const Use& use) {
  const Storage storage = images.begin()->storage;
  const int lanes = lanes_of(storage);
  bool fits = channels % lanes == 0;
  for (const ImageIn& image : images) fits &= image.depth % lanes == 0 && image.first % lanes == 0;
  if (!fits) return use(OneValue{});
  storage == Storage::kFloat32 ? use(FourFloats{}) : use(EightBfloats{});
}

// The same for a flat buffer of floats.
template <typename Use>
void with_float_pack(int64_t count, const Use& use) {
  count % FourFloats::kLanes == 0 ? use(FourFloats{}) : use(OneValue{});
}

}  // namespace tic::kernels::cuda
