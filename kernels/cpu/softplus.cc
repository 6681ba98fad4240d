#include "kernels/cpu/softplus.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/softplus.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include <hwy/contrib/math/math-inl.h>
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

void softplus(int64_t count, const float* x, float* y) {
  for_each_vector(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto value = load(d, x + i);
    const auto excess = hn::Log1p(d, hn::Exp(d, hn::Neg(hn::Abs(value))));
    store(d, hn::Add(hn::Max(hn::Zero(d), value), excess), y + i);
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(softplus);
void softplus(int64_t count, const float* x, float* y) {
  HWY_DYNAMIC_DISPATCH(softplus)(count, x, y);
}

}  // namespace tic::kernels::cpu
#endif
