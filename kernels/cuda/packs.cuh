#pragma once

#include <cuda_bf16.h>

#include <cmath>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "kernels/cuda/launch.h"

// Vectorized access. A thread takes a pack of neighbouring channels, which it loads or stores at
// once: 16 bytes, or a single value where the channels do not divide into those. Kernels that keep
// many numbers for each channel take narrower packs.
namespace tic::kernels::cuda {

// An array stays in registers only if every loop over it is unrolled. A loop that already does much
// in a trip is kept, or it would need more registers than there are.
#ifdef __CUDACC__
#define TIC_UNROLL _Pragma("unroll")
#define TIC_KEEP_LOOP _Pragma("unroll 1")
#else
#define TIC_UNROLL
#define TIC_KEEP_LOOP
#endif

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
  TIC_UNROLL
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
  } else if constexpr (kCount == 2) {
    const float2 two = *reinterpret_cast<const float2*>(from);
    return {two.x, two.y};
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
  } else if constexpr (kCount == 2) {
    __stwb(reinterpret_cast<float2*>(to), float2{lanes[0], lanes[1]});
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

// A load is a `fetch`, which does not wait for memory, and a `widen`, which does. So a kernel keeps
// several loads in flight by fetching them all first. `store` returns the values as they are
// stored.
template <int kCount>
struct Floats {
  static constexpr int kLanes = kCount;
  using Element = float;
  using Fetched = std::conditional_t<kCount == 4, float4, float2>;

  __device__ static Lanes<kCount> widen(Fetched fetched) {
    return bit_cast<Lanes<kCount>>(fetched);
  }
  __device__ static Lanes<kCount> store(const Lanes<kCount>& lanes, float* to) {
    store_floats(lanes, to);
    return lanes;
  }
};

template <int kCount>
struct Bfloats {
  static constexpr int kLanes = kCount;
  using Element = uint16_t;
  using Fetched =
      std::conditional_t<kCount == 8, uint4, std::conditional_t<kCount == 4, uint2, uint32_t>>;

  __device__ static Lanes<kCount> widen(Fetched fetched) {
    const auto pairs = bit_cast<Pairs>(fetched);
    return make_lanes<kCount>(
        [&](int k) { return k % 2 == 0 ? lower_of(pairs.of[k / 2]) : upper_of(pairs.of[k / 2]); });
  }
  __device__ static Fetched narrow(const Lanes<kCount>& lanes) {
    Pairs pairs;
    for (int k = 0; k < kCount; k += 2) pairs.of[k / 2] = rounded_pair(lanes[k], lanes[k + 1]);
    return bit_cast<Fetched>(pairs);
  }
  __device__ static Lanes<kCount> store(const Lanes<kCount>& lanes, uint16_t* to) {
    const Fetched rounded = narrow(lanes);
    __stwb(reinterpret_cast<Fetched*>(to), rounded);
    return widen(rounded);
  }

 private:
  struct Pairs {
    uint32_t of[kCount / 2];
  };
};

using FourFloats = Floats<4>;
using EightBfloats = Bfloats<8>;

// Of either storage.
struct OneValue {
  static constexpr int kLanes = 1;
  using Fetched = Lanes<1>;

  __device__ static Lanes<1> widen(Fetched fetched) { return fetched; }
};

template <typename Pack>
using LanesOf = Lanes<Pack::kLanes>;

template <typename Pack>
using Fetched = typename Pack::Fetched;

// These four take the index of a value.
template <typename Pack>
__device__ const Fetched<Pack>* address_of(ImageIn image, int64_t index) {
  return reinterpret_cast<const Fetched<Pack>*>(
      static_cast<const typename Pack::Element*>(image.data) + index);
}

template <typename Pack>
__device__ Fetched<Pack> fetch(ImageIn image, int64_t index) {
  if constexpr (!std::is_same_v<Pack, OneValue>) {
    return *address_of<Pack>(image, index);
  } else if (image.storage == Storage::kFloat32) {
    return {static_cast<const float*>(image.data)[index]};
  } else {
    return {lower_of(static_cast<const uint16_t*>(image.data)[index])};
  }
}

template <typename Pack>
__device__ LanesOf<Pack> load(ImageIn image, int64_t index) {
  return Pack::widen(fetch<Pack>(image, index));
}

template <typename Pack>
__device__ LanesOf<Pack> store(const LanesOf<Pack>& lanes, ImageOut image, int64_t index) {
  if constexpr (!std::is_same_v<Pack, OneValue>) {
    return Pack::store(lanes, static_cast<typename Pack::Element*>(image.data) + index);
  } else if (image.storage == Storage::kFloat32) {
    return {static_cast<float*>(image.data)[index] = lanes[0]};
  } else {
    const uint32_t pair = rounded_pair(lanes[0], 0);
    static_cast<uint16_t*>(image.data)[index] = static_cast<uint16_t>(pair);
    return {lower_of(pair)};
  }
}

template <typename Pack>
__device__ Fetched<Pack> fetch(ImageIn image, int64_t pixel, int64_t channel) {
  return fetch<Pack>(image, pixel * image.depth + image.first + channel);
}

template <typename Pack>
__device__ Fetched<Pack> fetch_unless_null(ImageIn image, int64_t pixel, int64_t channel) {
  return image.data != nullptr ? fetch<Pack>(image, pixel, channel) : Fetched<Pack>{};
}

template <typename Pack>
__device__ LanesOf<Pack> load(ImageIn image, int64_t pixel, int64_t channel) {
  return Pack::widen(fetch<Pack>(image, pixel, channel));
}

template <typename Pack>
__device__ LanesOf<Pack> store(const LanesOf<Pack>& lanes, ImageOut image, int64_t pixel,
                               int64_t channel) {
  return store<Pack>(lanes, image, pixel * image.depth + image.first + channel);
}

// For kernels that are not worth packing.
__device__ inline float value_at(ImageIn image, int64_t index) {
  return load<OneValue>(image, index)[0];
}
__device__ inline void set_value(ImageOut image, int64_t index, float value) {
  store<OneValue>({value}, image, index);
}

inline int lanes_of(Storage storage) {
  return storage == Storage::kFloat32 ? FourFloats::kLanes : EightBfloats::kLanes;
}

// Calls use(the widest pack that fits so many channels of each image). All have one storage, and
// the first is never null.
template <typename Use>
auto with_pack(int64_t channels, std::initializer_list<ImageIn> images, const Use& use) {
  const Storage storage = images.begin()->storage;
  const int lanes = lanes_of(storage);
  bool fits = channels % lanes == 0;
  for (const ImageIn& image : images) fits &= image.depth % lanes == 0 && image.first % lanes == 0;
  if (!fits) return use(OneValue{});
  return storage == Storage::kFloat32 ? use(FourFloats{}) : use(EightBfloats{});
}

// The same for a flat buffer of floats.
template <typename Use>
void with_float_pack(int64_t count, const Use& use) {
  count % FourFloats::kLanes == 0 ? use(FourFloats{}) : use(OneValue{});
}

}  // namespace tic::kernels::cuda
