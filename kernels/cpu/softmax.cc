#include "kernels/cpu/softmax.h"

#include <algorithm>
#include <cmath>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/softmax.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/activations-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kLanes = hn::MaxLanes(Floats());

// Sets the values that fill up the row's last vector.
HWY_INLINE void pad_row(int64_t width, float padding, float* row) {
  const Floats d;
  float* last = row + (width - 1) / kLanes * kLanes;
  const auto is_inside = hn::FirstN(d, row + width - last);
  hn::StoreU(hn::IfThenElse(is_inside, hn::LoadU(d, last), hn::Set(d, padding)), d, last);
}

void softmax_rows(int64_t count, int64_t width, float scale, Rows rows) {
  const Floats d;
  const auto to_exponent = hn::Set(d, scale * kLog2OfE);
  for (int64_t index = 0; index < count; ++index) {
    float* row = rows[index];
    pad_row(width, -INFINITY, row);
    auto largest = hn::LoadU(d, row);
    for (int64_t c = kLanes; c < width; c += kLanes)
      largest = hn::Max(largest, hn::LoadU(d, row + c));
    largest = hn::MaxOfLanes(d, largest);

    auto total = hn::Zero(d);
    for (int64_t c = 0; c < width; c += kLanes) {
      const auto power =
          power_of_two(d, hn::Mul(hn::Sub(hn::LoadU(d, row + c), largest), to_exponent));
      hn::StoreU(power, d, row + c);
      total = hn::Add(total, power);
    }
    const auto factor = hn::Div(hn::Set(d, 1), hn::SumOfLanes(d, total));
    for (int64_t c = 0; c < width; c += kLanes) {
      hn::StoreU(hn::Mul(hn::LoadU(d, row + c), factor), d, row + c);
    }
  }
}

void softmax_rows_grad(int64_t count, int64_t width, float scale, ConstRows results,
                       Rows gradients) {
  const Floats d;
  for (int64_t index = 0; index < count; ++index) {
    const float* result = results[index];
    float* gradient = gradients[index];
    pad_row(width, 0, gradient);
    auto mean = hn::Zero(d);
    for (int64_t c = 0; c < width; c += kLanes) {
      mean = hn::MulAdd(hn::LoadU(d, result + c), hn::LoadU(d, gradient + c), mean);
    }
    mean = hn::SumOfLanes(d, mean);
    for (int64_t c = 0; c < width; c += kLanes) {
      const auto weight = hn::Mul(hn::LoadU(d, result + c), hn::Set(d, scale));
      hn::StoreU(hn::Mul(weight, hn::Sub(hn::LoadU(d, gradient + c), mean)), d, gradient + c);
    }
  }
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(softmax_rows);
void softmax_rows(int64_t count, int64_t width, float scale, Rows rows) {
  HWY_DYNAMIC_DISPATCH(softmax_rows)(count, width, scale, rows);
}

HWY_EXPORT(softmax_rows_grad);
void softmax_rows_grad(int64_t count, int64_t width, float scale, ConstRows results,
                       Rows gradients) {
  HWY_DYNAMIC_DISPATCH(softmax_rows_grad)(count, width, scale, results, gradients);
}

}  // namespace tic::kernels::cpu
#endif
