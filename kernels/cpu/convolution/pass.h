#pragma once

#include <cstdint>
#include <vector>

#include "kernels/cpu/pixel_io.h"
#include "kernels/formulas/sweep.h"

// Every direction of a dense convolution is made of passes. A pass moves a window over a source,
// and does one or both of these with the patches that it sees:
//
//   results   = patches * weights
//   dweights  = transpose(patches) * partner, where the partner is laid out like the results
//
//   Direction       Source  Results  Partner
//   forward         x       y
//   dweights alone  x                dy
//   backward        dy      dx       x         with the weights flipped and transposed
namespace tic::kernels::cpu {

// `count` cells of a grid, along one of its rows.
struct RowSegment {
  int64_t image;
  int64_t row;
  int64_t column;
  int64_t count;
};

// Where a pass's results lie in their image, in pixels.
struct Placement {
  int64_t first;
  int64_t image_step;
  int64_t row_step;
  int64_t column_step;

  Run run_of(const RowSegment& pixels, formulas::Range channels) const {
    return {first + pixels.image * image_step + pixels.row * row_step + pixels.column * column_step,
            pixels.count, channels, column_step};
  }
};

// Where a pass's weights lie in the stored ones, in floats.
struct WeightOrder {
  int64_t first;
  int64_t row_step;
  int64_t column_step;
  int64_t source_channel_step;
  int64_t result_channel_step;

  int64_t offset_of_tap(int64_t row, int64_t column) const {
    return first + row * row_step + column * column_step;
  }

  // These copy some channels of the tap at `tap`, with a row for each channel of the source.
  void pack(const float* tap, formulas::Range from, formulas::Range to, Rows packed) const;
  void unpack(ConstRows packed, formulas::Range from, formulas::Range to, float* tap) const;
};

struct Pass {
  formulas::Sweep sweep;  // Over the source. Its window may be empty, and its padding negative.
  int64_t depth;          // Of the results.
  Placement results;
  WeightOrder weights;

  int64_t taps() const { return sweep.rows.window * sweep.columns.window; }
};

Pass forward_pass(const formulas::Sweep& images, int64_t depth);

// With a stride, pixels of x meet different taps according to where they lie between the windows'
// starts. Each such phase is a pass, with a stride of one. `images` is the forward sweep.
std::vector<Pass> backward_passes(const formulas::Sweep& images, int64_t depth);

}  // namespace tic::kernels::cpu
