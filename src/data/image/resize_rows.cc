#include "data/image/resize_rows.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/image/resize_rows.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The lanes for one pixel. A target with no vectors has one, and takes the channels in turn.
template <typename T, int kChannels>
using PixelTag = hn::CappedTag<T, kChannels == 1 ? 1 : kChannels + kRowPadding>;

// Calls body(d, i) over [0, count), with whole vectors and then with single lanes.
template <typename T, typename Body>
HWY_INLINE void along_row(int64_t count, const Body& body) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) body(d, i);
  for (; i < count; ++i) body(hn::CappedTag<T, 1>(), i);
}

template <typename D>
HWY_INLINE auto load_levels(D /*d*/, const uint8_t* levels) {
  return hn::PromoteTo(hn::Rebind<int32_t, D>(), hn::LoadU(hn::Rebind<uint8_t, D>(), levels));
}

// Clips to the range of a byte.
template <typename D>
HWY_INLINE void store_levels(D /*d*/, hn::Vec<hn::Rebind<int32_t, D>> levels, uint8_t* out) {
  const hn::Rebind<uint8_t, D> bytes;
  hn::StoreU(hn::DemoteTo(bytes, levels), bytes, out);
}

// With no fused multiply-add, which only some targets have.
template <typename D>
HWY_INLINE hn::Vec<D> interpolate(D d, hn::Vec<D> low, hn::Vec<D> high, const Tap& tap) {
  return hn::Add(hn::Mul(low, hn::Set(d, tap.low_weight)),
                 hn::Mul(high, hn::Set(d, tap.high_weight)));
}

template <int64_t kChannels>
void interpolate_pixels(const uint8_t* source, std::span<const Tap> columns, float* out) {
  const PixelTag<float, kChannels> d;
  HWY_UNROLL(4)
  for (const Tap& tap : columns) {
    for (int64_t c = 0; c < kChannels; c += hn::MaxLanes(d)) {
      const auto low = hn::ConvertTo(d, load_levels(d, source + tap.low * kChannels + c));
      const auto high = hn::ConvertTo(d, load_levels(d, source + tap.high * kChannels + c));
      hn::StoreU(interpolate(d, low, high, tap), d, out + c);
    }
    out += kChannels;
  }
}

void interpolate_horizontal(const uint8_t* source, int channels, std::span<const Tap> columns,
                            float* out) {
  (channels == 1 ? interpolate_pixels<1> : interpolate_pixels<3>)(source, columns, out);
}

void interpolate_to_floats(const float* low, const float* high, Tap tap, std::span<float> out) {
  along_row<float>(std::ssize(out), [&](auto d, int64_t i) {
    hn::StoreU(interpolate(d, hn::LoadU(d, low + i), hn::LoadU(d, high + i), tap), d, &out[i]);
  });
}

// Levels are never negative, so adding a half and cutting off rounds them.
void interpolate_to_bytes(const float* low, const float* high, Tap tap, std::span<uint8_t> out) {
  along_row<float>(std::ssize(out), [&](auto d, int64_t i) {
    const auto levels = interpolate(d, hn::LoadU(d, low + i), hn::LoadU(d, high + i), tap);
    const hn::Rebind<int32_t, decltype(d)> whole;
    store_levels(d, hn::ConvertTo(whole, hn::Add(levels, hn::Set(d, 0.5F))), &out[i]);
  });
}

// The levels that the weights are for lie `stride` apart.
template <typename D>
HWY_INLINE void blend(D d, const uint8_t* source, int64_t stride, std::span<const int32_t> weights,
                      uint8_t* out) {
  auto sum = hn::Set(d, 1 << (kFractionBits - 1));  // A half, to round.
  for (const int32_t weight : weights) {
    sum = hn::Add(sum, hn::Mul(load_levels(d, source), hn::Set(d, weight)));
    source += stride;
  }
  store_levels(d, hn::ShiftRight<kFractionBits>(sum), out);
}

// Filters are short, so unrolling a compile-time length gives much of the speed.
template <int kChannels, size_t kLength>
void filter_pixels(const uint8_t* source, const FilterWeights& columns, uint8_t* out) {
  const PixelTag<int32_t, kChannels> d;
  const size_t length = kLength == std::dynamic_extent ? columns.length : kLength;
  const int32_t* weights = columns.weights.data();
  for (const int32_t first : columns.firsts) {
    for (int64_t c = 0; c < kChannels; c += hn::MaxLanes(d)) {
      blend(d, source + first * kChannels + c, kChannels, {weights, length}, out + c);
    }
    weights += length;
    out += kChannels;
  }
}

template <size_t kLength>
void filter_colour_pixels(const uint8_t* source, const FilterWeights& columns, uint8_t* out) {
  constexpr size_t kMaxUnrolled = 8;
  if constexpr (kLength > kMaxUnrolled) {
    filter_pixels<3, std::dynamic_extent>(source, columns, out);
  } else if (columns.length == kLength) {
    filter_pixels<3, kLength>(source, columns, out);
  } else {
    filter_colour_pixels<kLength + 1>(source, columns, out);
  }
}

void filter_horizontal(const uint8_t* source, int channels, const FilterWeights& columns,
                       uint8_t* out) {
  (channels == 1 ? filter_pixels<1, std::dynamic_extent> : filter_colour_pixels<2>)(source, columns,
                                                                                    out);
}

void filter_vertical(const uint8_t* source, std::span<const int32_t> weights,
                     std::span<uint8_t> out) {
  along_row<int32_t>(std::ssize(out), [&](auto d, int64_t i) {
    blend(d, source + i, std::ssize(out), weights, &out[i]);
  });
}

}  // namespace
}  // namespace tic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic {

HWY_EXPORT(interpolate_horizontal);
void interpolate_horizontal(const uint8_t* source, int channels, std::span<const Tap> columns,
                            float* out) {
  HWY_DYNAMIC_DISPATCH(interpolate_horizontal)(source, channels, columns, out);
}

HWY_EXPORT(interpolate_to_floats);
void interpolate_vertical(const float* low, const float* high, Tap tap, std::span<float> out) {
  HWY_DYNAMIC_DISPATCH(interpolate_to_floats)(low, high, tap, out);
}

HWY_EXPORT(interpolate_to_bytes);
void interpolate_vertical(const float* low, const float* high, Tap tap, std::span<uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(interpolate_to_bytes)(low, high, tap, out);
}

HWY_EXPORT(filter_horizontal);
void filter_horizontal(const uint8_t* source, int channels, const FilterWeights& columns,
                       uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(filter_horizontal)(source, channels, columns, out);
}

HWY_EXPORT(filter_vertical);
void filter_vertical(const uint8_t* source, std::span<const int32_t> weights,
                     std::span<uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(filter_vertical)(source, weights, out);
}

}  // namespace tic
#endif
