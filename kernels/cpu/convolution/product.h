#pragma once

#include <cstdint>

#include "kernels/cpu/lookahead.h"
#include "kernels/cpu/scratch.h"
#include "kernels/formulas/sweep.h"

// Matrix products on one thread, between a few rows that are in cache and a matrix of weights.
// They work in whole vectors, so Rows must have the pitch that pitch_for gives.
namespace tic::kernels::cpu {

// Products are fastest on a multiple of this many rows.
constexpr int64_t kRowsPerBlock = 6;

// A piece of a matrix that fits L1, stored row after row.
struct Panel {
  formulas::Range rows;
  formulas::Range columns;
  int64_t offset;
  int64_t pitch;
};

// A matrix stored as panels, in the order in which the products visit them.
class PanelLayout {
 public:
  PanelLayout(int64_t rows, int64_t columns);
  // With panels as wide as the matrix, in whole cache lines. Our own products cannot take those.
  static PanelLayout row_major(int64_t rows, int64_t columns);

  int64_t size() const { return rows_ * padded_columns_; }
  int64_t panel_count() const { return panels_down_ * panels_across_; }
  Panel panel(int64_t index) const;

 private:
  PanelLayout(int64_t rows, int64_t columns, int64_t padded_columns, int64_t panel_columns);

  int64_t rows_;
  int64_t columns_;
  int64_t padded_columns_;
  int64_t panel_columns_;
  int64_t panels_across_;
  int64_t panel_rows_;
  int64_t panels_down_;
};

// Whether this processor multiplies pairs of bfloat16 (see pairs.h) faster than two floats.
bool has_fast_pairs();

// What the operands hold. Sums are always floats.
enum class Factors { kFloats, kPairs };

// out = a * weights, over `count` rows.
void multiply(Factors factors, int64_t count, ConstRows a, const PanelLayout& layout,
              const float* weights, Rows out, Lookahead& ahead);

// sums = transpose(a) * b, over `count` rows of both; or += if `adds`.
void correlate(Factors factors, int64_t count, ConstRows a, ConstRows b, const PanelLayout& layout,
               float* sums, bool adds, Lookahead& ahead);

}  // namespace tic::kernels::cpu
