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
