#include "kernels/cpu/convolution/depthwise_rows.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/convolution/depthwise_rows.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

// Their sums stay in registers, and share each load of a weight. Sixteen registers allow no more.
constexpr int kColumns = 7;

// With a step for each tap of each block.
Prefetcher prefetcher_for(const DepthwiseRow& row, int64_t cycles_per_tap, Lookahead& ahead) {
  const int64_t blocks = row.columns * row.channels / (kColumns * hn::Lanes(Floats()));
  return ahead.take(blocks * std::ssize(row.taps), cycles_per_tap);
}

void convolve_row(const DepthwiseRow& row, float* y, Lookahead& ahead) {
  const int64_t channels = row.channels;
  const int64_t step = row.stride * channels;
  Prefetcher prefetcher = prefetcher_for(row, kColumns, ahead);
  const auto block = [=, &prefetcher](auto width, auto d, int64_t column, int64_t c) HWY_ATTR {
    hn::Vec<decltype(d)> sums[decltype(width)::value];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (const Tap tap : row.taps) {
      prefetcher.step();
      const auto weight = hn::LoadU(d, row.weights + tap.weights + c);
      const float* x = tap.pixel + column * step + c;
      for (int k = 0; k < width; ++k) {
        sums[k] = hn::MulAdd(hn::LoadU(d, x + k * step), weight, sums[k]);
      }
    }
    for (int k = 0; k < width; ++k) hn::StoreU(sums[k], d, y + (column + k) * channels + c);
  };
  for_each_block<kColumns>(row.columns, channels, block);
}

void convolve_row_backward(const DepthwiseRow& row, const float* x, float* dx, float* dweights,
                           Lookahead& ahead) {
  const int64_t channels = row.channels;
  const int64_t step = row.stride * channels;
  Prefetcher prefetcher = prefetcher_for(row, 2 * kColumns, ahead);
  const auto block = [=, &prefetcher](auto width, auto d, int64_t column, int64_t c) HWY_ATTR {
    hn::Vec<decltype(d)> inputs[decltype(width)::value];
    hn::Vec<decltype(d)> sums[decltype(width)::value];
    for (int k = 0; k < width; ++k) {
      inputs[k] = hn::LoadU(d, x + (column + k) * step + c);
      sums[k] = hn::Zero(d);
    }
    for (const Tap tap : row.taps) {
      prefetcher.step();
      const auto weight = hn::LoadU(d, row.weights + tap.weights + c);
      auto dweight = hn::LoadU(d, dweights + tap.weights + c);
      for (int k = 0; k < width; ++k) {
        const auto dy = hn::LoadU(d, tap.pixel + (column + k) * channels + c);
        sums[k] = hn::MulAdd(dy, weight, sums[k]);
        dweight = hn::MulAdd(dy, inputs[k], dweight);
      }
      hn::StoreU(dweight, d, dweights + tap.weights + c);
    }
    for (int k = 0; k < width; ++k) hn::StoreU(sums[k], d, dx + (column + k) * step + c);
  };
  for_each_block<kColumns>(row.columns, channels, block);
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(convolve_row);
void convolve_row(const DepthwiseRow& row, float* y, Lookahead& ahead) {
  HWY_DYNAMIC_DISPATCH(convolve_row)(row, y, ahead);
}

HWY_EXPORT(convolve_row_backward);
void convolve_row_backward(const DepthwiseRow& row, const float* x, float* dx, float* dweights,
                           Lookahead& ahead) {
  HWY_DYNAMIC_DISPATCH(convolve_row_backward)(row, x, dx, dweights, ahead);
}

}  // namespace tic::kernels::cpu
#endif
