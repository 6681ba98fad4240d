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

void multiply(int64_t count, const float* a, const float* b, float* product) {
  for_each_vector(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i)), d, product + i);
  });
}

void add_products(int64_t count, const float* a, const float* b, float* sums) {
  for_each_vector(count, [=](auto d, int64_t i) HWY_ATTR {
    add_product_to(d, sums + i, hn::LoadU(d, a + i), hn::LoadU(d, b + i));
  });
}

void gate(int64_t batch, Pixels image, const float* x, const float* gates, float* y) {
  const int64_t channels = image.channels;
  parallel_for(batch * image.count, channels, [&](const Share& share) {
    for (int64_t pixel = share.begin; pixel < share.end; ++pixel) {
      const int64_t first = pixel * channels;
      multiply(channels, x + first, gates + pixel / image.count * channels, y + first);
    }
  });
}

void gate_grad(int64_t batch, Pixels image, const float* dy, const float* x, float* dgates) {
  const int64_t channels = image.channels;
  parallel_for_images(batch, image.count, channels, [&](const Slab& slab) {
    float* sums = dgates + slab.image * channels + slab.first_channel;
    std::fill_n(sums, slab.depth, 0);
    for (int64_t pixel = 0; pixel < image.count; ++pixel) {
      const int64_t first = (slab.image * image.count + pixel) * channels + slab.first_channel;
      add_products(slab.depth, dy + first, x + first, sums);
    }
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(gate);
void gate(int64_t batch, Pixels image, const float* x, const float* gates, float* y) {
  HWY_DYNAMIC_DISPATCH(gate)(batch, image, x, gates, y);
}

HWY_EXPORT(gate_grad);
void gate_grad(int64_t batch, Pixels image, const float* dy, const float* x, float* dgates) {
  HWY_DYNAMIC_DISPATCH(gate_grad)(batch, image, dy, x, dgates);
}

}  // namespace tic::kernels::cpu
#endif
