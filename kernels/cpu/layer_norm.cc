#include "kernels/cpu/layer_norm.h"

#include <cmath>

#include "kernels/cpu/parallel.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/layer_norm.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

// Of term(d, channel), over so many channels.
template <typename Term>
HWY_INLINE float mean_of(int64_t channels, const Term& term) {
  const Floats d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto sums = hn::Zero(d);
  int64_t c = 0;
  for (; c + lanes <= channels; c += lanes) sums = hn::Add(sums, term(d, c));
  float sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; c < channels; ++c) sum += hn::GetLane(term(hn::CappedTag<float, 1>(), c));
  return sum / channels;
}

// Returns the factor.
template <typename T>
HWY_INLINE float normalize_pixel(int64_t channels, const T* x, float epsilon, T* y) {
  const float mean = mean_of(channels, [=](auto d, int64_t c) HWY_ATTR { return load(d, x + c); });
  const auto centred = [=](auto d, int64_t c)
                           HWY_ATTR { return hn::Sub(load(d, x + c), hn::Set(d, mean)); };
  const float variance = mean_of(
      channels, [=](auto d, int64_t c) HWY_ATTR { return hn::Mul(centred(d, c), centred(d, c)); });
  const float factor = 1 / std::sqrt(variance + epsilon);
  for_each_vector(channels, [=](auto d, int64_t c) HWY_ATTR {
    store(d, hn::Mul(centred(d, c), hn::Set(d, factor)), y + c);
  });
  return factor;
}

template <typename T>
HWY_INLINE void pixel_gradient(int64_t channels, const T* dy, const T* y, float factor, T* dx) {
  const float mean = mean_of(channels, [=](auto d, int64_t c) HWY_ATTR { return load(d, dy + c); });
  const float along_y = mean_of(channels, [=](auto d, int64_t c) HWY_ATTR {
    return hn::Mul(load(d, dy + c), load(d, y + c));
  });
  for_each_vector(channels, [=](auto d, int64_t c) HWY_ATTR {
    const auto lost = hn::MulAdd(load(d, y + c), hn::Set(d, along_y), hn::Set(d, mean));
    store(d, hn::Mul(hn::Sub(load(d, dy + c), lost), hn::Set(d, factor)), dx + c);
  });
}

// Calls visit(a value of the element type, a pixel, the index of its first value).
template <typename Visit>
void for_each_pixel_in_parallel(Pixels pixels, Element element, const Visit& visit) {
  with_element(element, [&](auto value) {
    parallel_for(pixels.count, pixels.channels, [&](const Share& share) HWY_ATTR {
      for (int64_t pixel = share.begin; pixel < share.end; ++pixel) {
        visit(value, pixel, pixel * pixels.channels);
      }
    });
  });
}

void layer_norm(Pixels pixels, Element element, const void* x, float epsilon, void* y,
                float* factors) {
  const auto normalize = [=]<typename T>(T, int64_t pixel, int64_t first) HWY_ATTR {
    factors[pixel] = normalize_pixel(pixels.channels, static_cast<const T*>(x) + first, epsilon,
                                     static_cast<T*>(y) + first);
  };
  for_each_pixel_in_parallel(pixels, element, normalize);
}

void layer_norm_grad(Pixels pixels, Element element, const void* dy, const void* y,
                     const float* factors, void* dx) {
  const auto go_back = [=]<typename T>(T, int64_t pixel, int64_t first) HWY_ATTR {
    pixel_gradient(pixels.channels, static_cast<const T*>(dy) + first,
                   static_cast<const T*>(y) + first, factors[pixel], static_cast<T*>(dx) + first);
  };
  for_each_pixel_in_parallel(pixels, element, go_back);
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(layer_norm);
void layer_norm(Pixels pixels, Element element, const void* x, float epsilon, void* y,
                float* factors) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(pixels, element, x, epsilon, y, factors);
}

HWY_EXPORT(layer_norm_grad);
void layer_norm_grad(Pixels pixels, Element element, const void* dy, const void* y,
                     const float* factors, void* dx) {
  HWY_DYNAMIC_DISPATCH(layer_norm_grad)(pixels, element, dy, y, factors, dx);
}

}  // namespace tic::kernels::cpu
#endif
