#pragma once

#include <cstdint>

#include "kernels/cpu/pixel_io.h"
#include "kernels/cpu/scratch.h"
#include "kernels/formulas/sweep.h"

namespace tic::kernels::cpu {

// The last few rows that a window has covered, kept in cache between margins of zeros. Kernels so
// need no test for the edge, and whatever is done to a row as it is loaded is done once.
class RowRing {
 public:
  struct Layout {
    int64_t slots;
    int64_t height;  // Of an image, in pixels, as are the next two.
    int64_t width;
    int64_t margin;
    int64_t depth;
  };

  RowRing(const Layout& layout, ScratchAllocator& memory);

  // Call it before the first row. The source must outlive the reading.
  void start(const Source& source, int64_t first_channel = 0);

  // The row's first real pixel, valid until `slots` later rows are read. Rows above and below the
  // image are zeros.
  const float* row(int64_t image, int64_t y, Lookahead* ahead = nullptr);

 private:
  float* first_pixel(int64_t slot) const { return rows_[slot] + left_margin_; }

  Layout layout_;
  int64_t left_margin_;  // In floats.
  Rows rows_;            // The slots, then the row of zeros.
  int64_t* slot_rows_;
  const Source* source_ = nullptr;
  formulas::Range channels_{};
};

}  // namespace tic::kernels::cpu
