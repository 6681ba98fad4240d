#include "kernels/cpu/gate.h"

#include <algorithm>

#include "kernels/cpu/parallel.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gate.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

template <typename T>
void gate_elements(int64_t batch, Pixels image, const T* x, const T* gates, T* y) {
  const int64_t channels = image.channels;
  parallel_for(batch * image.count, channels, [&](const Share& share) HWY_ATTR {
    for (int64_t pixel = share.begin; pixel < share.end; ++pixel) {
      const int64_t first = pixel * channels;
      const T* own_gates = gates + pixel / image.count * channels;
      for_each_vector(channels, [=](auto d, int64_t c) HWY_ATTR {
        store(d, hn::Mul(load(d, x + first + c), load(d, own_gates + c)), y + first + c);
      });
    }
  });
}

// Of at most kMaxDepth channels, whose sums stay floats until the end.
constexpr int64_t kMaxDepth = 1024;

template <typename T>
void sum_products(Pixels image, int64_t depth, const T* dy, const T* x, T* dgates) {
  float sums[kMaxDepth];
  std::fill_n(sums, depth, 0);
  for (int64_t first = 0; first < image.count * image.channels; first += image.channels) {
    for_each_vector(depth, [=, &sums](auto d, int64_t c) HWY_ATTR {
      add_product_to(d, sums + c, load(d, dy + first + c), load(d, x + first + c));
    });
  }
  for_each_vector(
      depth, [=, &sums](auto d, int64_t c) HWY_ATTR { store(d, load(d, sums + c), dgates + c); });
}

template <typename T>
void gate_grad_elements(int64_t batch, Pixels image, const T* dy, const T* x, T* dgates) {
  parallel_for_images(batch, image.count, image.channels, [&](const Slab& slab) {
    const int64_t end = slab.first_channel + slab.depth;
    for (int64_t c = slab.first_channel; c < end; c += kMaxDepth) {
      const int64_t first = slab.image * image.count * image.channels + c;
      sum_products(image, std::min(kMaxDepth, end - c), dy + first, x + first,
                   dgates + slab.image * image.channels + c);
    }
  });
}

void gate(int64_t batch, Pixels image, Element element, const void* x, const void* gates, void* y) {
  with_element(element, [=]<typename T>(T) {
    gate_elements(batch, image, static_cast<const T*>(x), static_cast<const T*>(gates),
                  static_cast<T*>(y));
  });
}

void gate_grad(int64_t batch, Pixels image, Element element, const void* dy, const void* x,
               void* dgates) {
  with_element(element, [=]<typename T>(T) {
    gate_grad_elements(batch, image, static_cast<const T*>(dy), static_cast<const T*>(x),
                       static_cast<T*>(dgates));
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(gate);
void gate(int64_t batch, Pixels image, Element element, const void* x, const void* gates, void* y) {
  HWY_DYNAMIC_DISPATCH(gate)(batch, image, element, x, gates, y);
}

HWY_EXPORT(gate_grad);
void gate_grad(int64_t batch, Pixels image, Element element, const void* dy, const void* x,
               void* dgates) {
  HWY_DYNAMIC_DISPATCH(gate_grad)(batch, image, element, dy, x, dgates);
}

}  // namespace tic::kernels::cpu
#endif
