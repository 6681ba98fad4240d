#include "kernels/cpu/response_norm.h"

#include <algorithm>

#include "kernels/cpu/parallel.h"
#include "kernels/cpu/scratch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/response_norm.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include <hwy/contrib/math/math-inl.h>
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

using formulas::ResponseNorm;

// A worker has two lines of one pixel's channels, each between margins of zeros.
struct Lines {
  float* squares;
  float* base_grads;
};

// Calls visit(offset of the pixel, lines) for every pixel, in parallel.
template <typename Visit>
void for_each_pixel(ResponseNorm norm, Pixels pixels, std::byte* scratch, const Visit& visit) {
  const size_t worker_bytes = response_norm_scratch_bytes(norm, pixels.channels) / worker_count();
  const int64_t line = pixels.channels + 2 * norm.radius;
  parallel_for(pixels.count, pixels.channels, [&](const Share& share) {
    auto* memory = reinterpret_cast<float*>(scratch + share.worker * worker_bytes);
    std::fill_n(memory, 2 * line, 0);
    for (int64_t pixel = share.begin; pixel < share.end; ++pixel) {
      visit(pixel * pixels.channels, Lines{memory + norm.radius, memory + line + norm.radius});
    }
  });
}

void store_squares(const float* x, int64_t channels, float* squares) {
  for_each_vector(channels, [=](auto d, int64_t c) HWY_ATTR {
    const auto value = hn::LoadU(d, x + c);
    hn::StoreU(hn::Mul(value, value), d, squares + c);
  });
}

template <typename D>
HWY_INLINE hn::Vec<D> sum_around(D d, const float* centre, int radius) {
  auto sum = hn::Zero(d);
  for (int k = -radius; k <= radius; ++k) sum = hn::Add(sum, hn::LoadU(d, centre + k));
  return sum;
}

template <typename D>
HWY_INLINE hn::Vec<D> base_at(D d, ResponseNorm norm, const float* squares) {
  return hn::MulAdd(hn::Set(d, norm.alpha), sum_around(d, squares, norm.radius),
                    hn::Set(d, norm.bias));
}

template <typename D>
HWY_INLINE hn::Vec<D> factor_of(D d, ResponseNorm norm, hn::Vec<D> base) {
  return hn::Exp(d, hn::Mul(hn::Set(d, -norm.beta), hn::Log(d, base)));
}

void response_norm(ResponseNorm norm, Pixels pixels, const float* x, float* y, std::byte* scratch) {
  for_each_pixel(norm, pixels, scratch, [=](int64_t at, Lines lines) HWY_ATTR {
    store_squares(x + at, pixels.channels, lines.squares);
    for_each_vector(pixels.channels, [=](auto d, int64_t c) HWY_ATTR {
      const auto factor = factor_of(d, norm, base_at(d, norm, lines.squares + c));
      hn::StoreU(hn::Mul(hn::LoadU(d, x + at + c), factor), d, y + at + c);
    });
  });
}

void response_norm_grad(ResponseNorm norm, Pixels pixels, const float* dy, const float* x,
                        float* dx, std::byte* scratch) {
  for_each_pixel(norm, pixels, scratch, [=](int64_t at, Lines lines) HWY_ATTR {
    store_squares(x + at, pixels.channels, lines.squares);
    for_each_vector(pixels.channels, [=](auto d, int64_t c) HWY_ATTR {
      const auto base = base_at(d, norm, lines.squares + c);
      const auto direct = hn::Mul(hn::LoadU(d, dy + at + c), factor_of(d, norm, base));
      hn::StoreU(direct, d, dx + at + c);
      hn::StoreU(hn::Div(hn::Mul(direct, hn::LoadU(d, x + at + c)), base), d, lines.base_grads + c);
    });
    for_each_vector(pixels.channels, [=](auto d, int64_t c) HWY_ATTR {
      const auto slope = hn::Mul(hn::Set(d, -2 * norm.alpha * norm.beta), hn::LoadU(d, x + at + c));
      add_product_to(d, dx + at + c, slope, sum_around(d, lines.base_grads + c, norm.radius));
    });
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

size_t response_norm_scratch_bytes(formulas::ResponseNorm norm, int64_t channels) {
  return worker_count() * padded_bytes<float>(2 * (channels + 2 * norm.radius));
}

HWY_EXPORT(response_norm);
void response_norm(formulas::ResponseNorm norm, Pixels pixels, const float* x, float* y,
                   std::byte* scratch) {
  HWY_DYNAMIC_DISPATCH(response_norm)(norm, pixels, x, y, scratch);
}

HWY_EXPORT(response_norm_grad);
void response_norm_grad(formulas::ResponseNorm norm, Pixels pixels, const float* dy, const float* x,
                        float* dx, std::byte* scratch) {
  HWY_DYNAMIC_DISPATCH(response_norm_grad)(norm, pixels, dy, x, dx, scratch);
}

}  // namespace tic::kernels::cpu
#endif
