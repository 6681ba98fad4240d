#include "kernels/cpu/copy.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/copy.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

void copy_rows(int64_t count, int64_t width, ConstRows from, Rows to) {
  for_each_block(count, width, [=](auto rows, auto d, int64_t first, int64_t c) HWY_ATTR {
    for (int k = 0; k < rows; ++k) {
      hn::StoreU(hn::LoadU(d, from[first + k] + c), d, to[first + k] + c);
    }
  });
}

#if HWY_TARGET == HWY_SCALAR
constexpr int64_t kSquare = 1;

void transpose_square(ConstRows from, Rows to) { *to.data = *from.data; }
#else
constexpr int64_t kSquare = 4;

HWY_INLINE void transpose_square(ConstRows from, Rows to) {
  const hn::FixedTag<float, kSquare> d;
  hn::Vec<decltype(d)> rows[kSquare];
  for (int k = 0; k < kSquare; ++k) rows[k] = hn::LoadU(d, from[k]);
  const hn::Vec<decltype(d)> pairs[] = {
      hn::InterleaveLower(d, rows[0], rows[2]), hn::InterleaveLower(d, rows[1], rows[3]),
      hn::InterleaveUpper(d, rows[0], rows[2]), hn::InterleaveUpper(d, rows[1], rows[3])};
  for (int k = 0; k < kSquare; k += 2) {
    hn::StoreU(hn::InterleaveLower(d, pairs[k], pairs[k + 1]), d, to[k]);
    hn::StoreU(hn::InterleaveUpper(d, pairs[k], pairs[k + 1]), d, to[k + 1]);
  }
}
#endif

void transpose_rows(int64_t count, int64_t width, ConstRows from, Rows to) {
  const int64_t square_rows = count / kSquare * kSquare;
  const int64_t square_columns = width / kSquare * kSquare;
  // Rows that lie far apart crowd into a few of the cache's sets, so each is finished at once.
  if (from.pitch >= to.pitch) {
    for (int64_t row = 0; row < square_rows; row += kSquare) {
      for (int64_t c = 0; c < square_columns; c += kSquare) {
        transpose_square(from.from(row, c), to.from(c, row));
      }
    }
  } else {
    for (int64_t c = 0; c < square_columns; c += kSquare) {
      for (int64_t row = 0; row < square_rows; row += kSquare) {
        transpose_square(from.from(row, c), to.from(c, row));
      }
    }
  }
  for (int64_t row = 0; row < count; ++row) {
    for (int64_t c = row < square_rows ? square_columns : 0; c < width; ++c) {
      to[c][row] = from[row][c];
    }
  }
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(copy_rows);
void copy_rows(int64_t count, int64_t width, ConstRows from, Rows to) {
  HWY_DYNAMIC_DISPATCH(copy_rows)(count, width, from, to);
}

HWY_EXPORT(transpose_rows);
void transpose_rows(int64_t count, int64_t width, ConstRows from, Rows to) {
  HWY_DYNAMIC_DISPATCH(transpose_rows)(count, width, from, to);
}

}  // namespace tic::kernels::cpu
#endif
