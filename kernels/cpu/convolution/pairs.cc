#include "kernels/cpu/convolution/pairs.h"

#include <cstring>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/convolution/pairs.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

using Words = hn::RebindToSigned<Floats>;

// The upper halves are the nearest bfloat16s. Operands seldom lie on a tie, so those need no care.
HWY_INLINE hn::Vec<Words> load_rounded(const float* from) {
  return hn::Add(hn::BitCast(Words(), hn::LoadU(Floats(), from)), hn::Set(Words(), 0x8000));
}

void pair_columns(int64_t count, int64_t width, ConstRows from, Rows to) {
  const hn::Rebind<int16_t, Floats> halves;
  for (int64_t row = 0; row < count; ++row) {
    const float* values = from[row];
    auto* rounded = reinterpret_cast<int16_t*>(to[row]);
    for (int64_t c = 0; c < width; c += hn::Lanes(Floats())) {
      hn::StoreU(hn::DemoteTo(halves, hn::ShiftRight<16>(load_rounded(values + c))), halves,
                 rounded + c);
    }
    if (width % 2 == 1) std::memset(rounded + width, 0, sizeof(int16_t));
  }
}

void pair_rows(int64_t count, int64_t width, ConstRows from, Rows to) {
  const Floats d;
  const hn::RebindToUnsigned<Floats> bits;
  for (int64_t row = 0; row < count; row += 2) {
    const bool is_alone = row + 1 == count;
    const float* second = from[is_alone ? row : row + 1];
    const auto kept = hn::Set(bits, is_alone ? 0 : 0xFFFF0000);
    for (int64_t c = 0; c < width; c += hn::Lanes(d)) {
      const auto low = hn::ShiftRight<16>(hn::BitCast(bits, load_rounded(from[row] + c)));
      const auto high = hn::And(hn::BitCast(bits, load_rounded(second + c)), kept);
      hn::StoreU(hn::BitCast(d, hn::Or(low, high)), d, to[row / 2] + c);
    }
  }
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(pair_columns);
void pair_columns(int64_t count, int64_t width, ConstRows from, Rows to) {
  HWY_DYNAMIC_DISPATCH(pair_columns)(count, width, from, to);
}

HWY_EXPORT(pair_rows);
void pair_rows(int64_t count, int64_t width, ConstRows from, Rows to) {
  HWY_DYNAMIC_DISPATCH(pair_rows)(count, width, from, to);
}

}  // namespace tic::kernels::cpu
#endif
