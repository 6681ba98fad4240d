#include "kernels/cpu/convolution/product.h"

#include <algorithm>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/convolution/product.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kLanes = hn::MaxLanes(Floats());

// A block's sums fill most of the registers, of which AVX-512 and Arm have 32 and the others 16.
constexpr int kVectorsPerPanel = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;

int64_t vector_lanes() { return kLanes; }
int64_t panel_columns() { return kVectorsPerPanel * kLanes; }

struct FloatFactors {
  static HWY_INLINE hn::Vec<Floats> multiply_add(hn::Vec<Floats> a, hn::Vec<Floats> b,
                                                 hn::Vec<Floats> sum) {
    return hn::MulAdd(a, b, sum);
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// Intel's processors have the instruction too, but at half the rate of their products of floats.
bool has_fast_pairs() { return __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd"); }

// Highway 1.0 has no target with this instruction, so its intrinsic could not be inlined here.
struct PairFactors {
  static HWY_INLINE hn::Vec<Floats> multiply_add(hn::Vec<Floats> a, hn::Vec<Floats> b,
                                                 hn::Vec<Floats> sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};
#else
bool has_fast_pairs() { return false; }

using PairFactors = FloatFactors;  // Never chosen.
#endif

// c = a * b, where b is a panel wide. The steps through `a` allow for a transpose.
struct Product {
  int64_t rows;
  int64_t inner;
  const float* a;
  int64_t a_row_step;
  int64_t a_inner_step;
  ConstRows b;
  Rows c;
  bool adds;

  // Weights stream in from outer caches, so those that come next are fetched meanwhile.
  Address prefetch_start;
  int64_t prefetch_floats;
};

template <typename Factor, int kRows, int kVectors>
HWY_INLINE void multiply_block(const Product& p, int64_t first_row, Prefetcher prefetcher) {
  const Floats d;
  hn::Vec<Floats> sums[kRows][kVectors];
  for (auto& row : sums) {
    for (auto& sum : row) sum = hn::Zero(d);
  }

  const int64_t a_row_step = p.a_row_step;
  const float* a = p.a + first_row * a_row_step;
  const float* b = p.b.data;
  HWY_UNROLL(2)
  for (int64_t k = p.inner; k > 0; --k) {
    hn::Vec<Floats> right[kVectors];
    for (int v = 0; v < kVectors; ++v) right[v] = hn::LoadU(d, b + v * kLanes);
    for (int r = 0; r < kRows; ++r) {
      const auto left = hn::Set(d, a[r * a_row_step]);
      for (int v = 0; v < kVectors; ++v)
        sums[r][v] = Factor::multiply_add(left, right[v], sums[r][v]);
    }
    prefetcher.step();
    a += p.a_inner_step;
    b += p.b.pitch;
  }

  const Rows c = p.c.from(first_row);
  if (p.adds) {
    for (int r = 0; r < kRows; ++r) {
      for (int v = 0; v < kVectors; ++v) add_to(d, c[r] + v * kLanes, sums[r][v]);
    }
  } else {
    for (int r = 0; r < kRows; ++r) {
      for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[r][v], d, c[r] + v * kLanes);
    }
  }
}

template <typename Factor, int kRows, int kVectors>
HWY_INLINE void multiply_last_rows(const Product& p, int64_t first_row) {
  if constexpr (kRows > 0) {
    if (p.rows - first_row == kRows)
      return multiply_block<Factor, kRows, kVectors>(p, first_row, {});
    multiply_last_rows<Factor, kRows - 1, kVectors>(p, first_row);
  }
}

template <typename Factor, int kVectors = kVectorsPerPanel>
HWY_NOINLINE void multiply_panel(const Product& product, int64_t columns, Lookahead& ahead) {
  if constexpr (kVectors > 1) {
    if (columns <= (kVectors - 1) * kLanes) {
      return multiply_panel<Factor, kVectors - 1>(product, columns, ahead);
    }
  }
  // With fewer than twelve accumulators, the latency of a product of pairs would stall the loop.
  constexpr int kRows = kVectors == 1 ? 2 * kRowsPerBlock : kRowsPerBlock;
  constexpr int kCyclesPerStep = kRows * kVectors / 2 + 2;
  const Product p = product;  // A copy, which no store can alias.
  const int64_t blocks = p.rows / kRows;
  const int64_t prefetch_per_block = p.prefetch_floats / std::max<int64_t>(blocks, 1);
  const int64_t prefetch_step = std::min(divide_up(prefetch_per_block, p.inner), kCacheLineFloats);
  for (int64_t block = 0; block < blocks; ++block) {
    const Prefetcher prefetcher =
        ahead.empty() ? Prefetcher(p.prefetch_start + block * prefetch_per_block, prefetch_step)
                      : ahead.take(p.inner, kCyclesPerStep);
    multiply_block<Factor, kRows, kVectors>(p, block * kRows, prefetcher);
  }
  multiply_last_rows<Factor, kRows - 1, kVectors>(p, blocks * kRows);
}

void multiply_panel(Factors factors, const Product& product, int64_t columns, Lookahead& ahead) {
  if (factors == Factors::kPairs) return multiply_panel<PairFactors>(product, columns, ahead);
  multiply_panel<FloatFactors>(product, columns, ahead);
}

void multiply(Factors factors, int64_t count, ConstRows a, const PanelLayout& layout,
              const float* weights, Rows out, Lookahead& ahead) {
  for (int64_t index = 0; index < layout.panel_count(); ++index) {
    const Panel panel = layout.panel(index);
    const int64_t size = length(panel.rows) * panel.pitch;
    const Product product{.rows = count,
                          .inner = length(panel.rows),
                          .a = a.data + panel.rows.begin,
                          .a_row_step = a.pitch,
                          .a_inner_step = 1,
                          .b = {weights + panel.offset, panel.pitch},
                          .c = out.from(0, panel.columns.begin),
                          .adds = panel.rows.begin > 0,
                          .prefetch_start = Address(weights) + panel.offset + size,
                          .prefetch_floats = size};
    multiply_panel(factors, product, length(panel.columns), ahead);
  }
}

void correlate(Factors factors, int64_t count, ConstRows a, ConstRows b, const PanelLayout& layout,
               float* sums, bool adds, Lookahead& ahead) {
  for (int64_t index = 0; index < layout.panel_count(); ++index) {
    const Panel panel = layout.panel(index);
    const Product product{
        .rows = length(panel.rows),
        .inner = count,
        .a = a.data + panel.rows.begin,
        .a_row_step = 1,
        .a_inner_step = a.pitch,
        .b = b.from(0, panel.columns.begin),
        .c = {sums + panel.offset, panel.pitch},
        .adds = adds,
        .prefetch_start = Address(sums) + panel.offset + 2 * kRowsPerBlock * panel.pitch,
        .prefetch_floats = length(panel.rows) * panel.pitch};
    multiply_panel(factors, product, length(panel.columns), ahead);
  }
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(vector_lanes);
HWY_EXPORT(panel_columns);
PanelLayout::PanelLayout(int64_t rows, int64_t columns)
    : PanelLayout(rows, columns, round_up(columns, HWY_DYNAMIC_DISPATCH(vector_lanes)()),
                  HWY_DYNAMIC_DISPATCH(panel_columns)()) {}

PanelLayout PanelLayout::row_major(int64_t rows, int64_t columns) {
  return {rows, columns, whole_lines(columns), whole_lines(columns)};
}

PanelLayout::PanelLayout(int64_t rows, int64_t columns, int64_t padded_columns,
                         int64_t panel_columns)
    : rows_(rows),
      columns_(columns),
      padded_columns_(padded_columns),
      panel_columns_(panel_columns),
      panels_across_(divide_up(columns, panel_columns_)) {
  constexpr int64_t kMaxFloats = 4608;  // Leaves space in 32 KiB for the rows that stream past.
  const int64_t some_rows = std::max<int64_t>(rows, 1);
  const int64_t fewest_down = divide_up(some_rows * panel_columns_, kMaxFloats);
  panel_rows_ = round_up(divide_up(some_rows, fewest_down), kRowsPerBlock);
  panels_down_ = divide_up(rows, panel_rows_);
}

Panel PanelLayout::panel(int64_t index) const {
  const int64_t top = index / panels_across_ * panel_rows_;
  const int64_t left = index % panels_across_ * panel_columns_;
  const int64_t height = std::min(panel_rows_, rows_ - top);
  return {.rows = {top, top + height},
          .columns = {left, std::min(left + panel_columns_, columns_)},
          .offset = top * padded_columns_ + left * height,
          .pitch = std::min(panel_columns_, padded_columns_ - left)};
}

HWY_EXPORT(has_fast_pairs);
bool has_fast_pairs() { return HWY_DYNAMIC_DISPATCH(has_fast_pairs)(); }

HWY_EXPORT(multiply);
void multiply(Factors factors, int64_t count, ConstRows a, const PanelLayout& layout,
              const float* weights, Rows out, Lookahead& ahead) {
  HWY_DYNAMIC_DISPATCH(multiply)(factors, count, a, layout, weights, out, ahead);
}

HWY_EXPORT(correlate);
void correlate(Factors factors, int64_t count, ConstRows a, ConstRows b, const PanelLayout& layout,
               float* sums, bool adds, Lookahead& ahead) {
  HWY_DYNAMIC_DISPATCH(correlate)(factors, count, a, b, layout, sums, adds, ahead);
}

}  // namespace tic::kernels::cpu
#endif
