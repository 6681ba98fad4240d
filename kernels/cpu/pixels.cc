#include "kernels/cpu/pixels.h"

#include <algorithm>

#include "kernels/cpu/parallel.h"
#include "kernels/cpu/scratch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pixels.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

using formulas::Jitter;

// The formula is scalar, so that GPUs share it. The compiler vectorises this for each target.
template <int kIn, int kOut, typename Level>
void convert_image(int64_t pixels, const Level* HWY_RESTRICT in, Jitter jitter,
                   formulas::PixelScaling scaling, float* HWY_RESTRICT out) {
  for (int64_t i = 0; i < pixels; ++i) {
    formulas::convert_pixel<kIn, kOut>(in + i * kIn, jitter, scaling, out + i * kOut);
  }
}

// Training's usual case, written out, as the compiler's own vectors of bytes spill. It follows
// jitter_pixel and scale_level step by step.
template <>
void convert_image<3, 3, uint8_t>(int64_t pixels, const uint8_t* HWY_RESTRICT in, Jitter jitter,
                                  formulas::PixelScaling scaling, float* HWY_RESTRICT out) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const hn::Rebind<int32_t, decltype(d)> whole;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto zero = hn::Zero(d);
  int64_t i = 0;
  for (; i + lanes <= pixels; i += lanes) {
    hn::Vec<decltype(bytes)> levels[3];
    hn::LoadInterleaved3(bytes, in + 3 * i, levels[0], levels[1], levels[2]);
    const auto r = hn::ConvertTo(d, hn::PromoteTo(whole, levels[0]));
    const auto g = hn::ConvertTo(d, hn::PromoteTo(whole, levels[1]));
    const auto b = hn::ConvertTo(d, hn::PromoteTo(whole, levels[2]));

    const auto brightest = hn::Max(r, hn::Max(g, b));
    const auto spread = brightest - hn::Min(r, hn::Min(g, b));
    const auto value = brightest + hn::Set(d, jitter.brightness);
    const auto new_spread = hn::Max(hn::Min(hn::Set(d, jitter.saturation) * spread, value), zero);
    const auto stretch = hn::IfThenElseZero(spread > zero, new_spread / spread);
    const auto finish = [&](auto level, float mean, float deviation) {
      level = hn::Clamp(hn::NegMulAdd(brightest - level, stretch, value), zero, hn::Set(d, 255));
      return (level - hn::Set(d, mean)) * hn::Set(d, 1 / deviation);
    };
    const auto& [mean, deviation] = scaling;
    hn::StoreInterleaved3(finish(r, mean.r, deviation.r), finish(g, mean.g, deviation.g),
                          finish(b, mean.b, deviation.b), d, out + 3 * i);
  }
  for (; i < pixels; ++i) formulas::convert_pixel<3, 3>(in + 3 * i, jitter, scaling, out + 3 * i);
}

template <typename Level>
void convert_levels(const PixelConversion& conversion, const Level* in, const Jitter* jitter,
                    float* out) {
  auto* convert = convert_image<1, 1, Level>;
  if (conversion.channels_in == 3) convert = convert_image<3, 1, Level>;
  if (conversion.channels_out == 3) convert = convert_image<3, 3, Level>;
  const int64_t pixels = conversion.pixels_per_image;
  constexpr int64_t kPiece = 4096;  // So that there is work for more workers than images.
  const int64_t pieces = divide_up(pixels, kPiece);
  parallel_for(conversion.images * pieces, std::min(pixels, kPiece), [&](const Share& share) {
    for (int64_t piece = share.begin; piece < share.end; ++piece) {
      const int64_t image = piece / pieces;
      const int64_t done = piece % pieces * kPiece;
      const int64_t first = image * pixels + done;
      convert(std::min(kPiece, pixels - done), in + first * conversion.channels_in, jitter[image],
              conversion.scaling, out + first * conversion.channels_out);
    }
  });
}

void convert_pixels(const PixelConversion& conversion, Levels in, const Jitter* jitter,
                    float* out) {
  std::visit([&](const auto* levels) { convert_levels(conversion, levels, jitter, out); }, in);
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(convert_pixels);
void convert_pixels(const PixelConversion& conversion, Levels in, const formulas::Jitter* jitter,
                    float* out) {
  HWY_DYNAMIC_DISPATCH(convert_pixels)(conversion, in, jitter, out);
}

}  // namespace tic::kernels::cpu
#endif
