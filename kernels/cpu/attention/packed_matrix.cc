#include "kernels/cpu/attention/packed_matrix.h"

#include <algorithm>
#include <utility>

#include "kernels/cpu/convolution/pairs.h"
#include "kernels/cpu/copy.h"

namespace tic::kernels::cpu {
namespace {

int64_t packed_count(Factors factors, int64_t count) {
  return factors == Factors::kPairs ? divide_up(count, 2) : count;
}

}  // namespace

PackedMatrix::PackedMatrix(Factors factors, int64_t rows, int64_t columns, int64_t max_count,
                           ScratchAllocator& memory)
    : factors_(factors),
      rows_(rows),
      layout_(packed_count(factors, rows), columns),
      panels_(memory.take(layout_.size())),
      paired_left_(memory.take_rows(max_count, divide_up(whole_lines(rows), 2))) {}

void PackedMatrix::pack(ConstRows from) const {
  for (int64_t index = 0; index < layout_.panel_count(); ++index) {
    const auto [rows, columns, offset, pitch] = layout_.panel(index);
    const Rows panel{panels_ + offset, pitch};
    if (factors_ == Factors::kPairs) {
      const int64_t count = std::min(2 * rows.end, rows_) - 2 * rows.begin;
      pair_rows(count, pitch, from.from(2 * rows.begin, columns.begin), panel);
    } else {
      copy_rows(length(rows), pitch, from.from(rows.begin, columns.begin), panel);
    }
  }
}

void PackedMatrix::multiply(int64_t count, ConstRows left, Rows out) const {
  if (factors_ == Factors::kPairs) {
    pair_columns(count, rows_, left, paired_left_);
    left = paired_left_;
  }
  Lookahead nothing;
  cpu::multiply(factors_, count, left, layout_, panels_, out, nothing);
}

SumOfProducts::SumOfProducts(Factors factors, int64_t a_width, int64_t b_width, int64_t max_count,
                             ScratchAllocator& memory)
    : factors_(factors),
      a_width_(a_width),
      b_width_(b_width),
      layout_(a_width, b_width),
      panels_(memory.take(layout_.size())),
      paired_a_(memory.take_rows(divide_up(max_count, 2), a_width)),
      paired_b_(memory.take_rows(divide_up(max_count, 2), b_width)) {}

void SumOfProducts::add(int64_t count, ConstRows a, ConstRows b) {
  if (factors_ == Factors::kPairs) {
    pair_rows(count, a_width_, std::exchange(a, paired_a_), paired_a_);
    pair_rows(count, b_width_, std::exchange(b, paired_b_), paired_b_);
  }
  Lookahead nothing;
  correlate(factors_, packed_count(factors_, count), a, b, layout_, panels_,
            /*adds=*/std::exchange(has_terms_, true), nothing);
}

void SumOfProducts::take(Rows to) {
  for (int64_t index = 0; index < layout_.panel_count(); ++index) {
    const auto [rows, columns, offset, pitch] = layout_.panel(index);
    copy_rows(length(rows), pitch, {panels_ + offset, pitch}, to.from(rows.begin, columns.begin));
  }
  has_terms_ = false;
}

}  // namespace tic::kernels::cpu
