#pragma once

#include <cstdint>

#include "kernels/cpu/convolution/plan.h"
#include "kernels/cpu/convolution/product.h"

namespace tic::kernels::cpu {

// A matrix for each point, all of one shape.
struct Stack {
  Rows rows;  // Of the first point.
  int64_t point_step;

  Rows of(int64_t point) const { return {rows.data + point * point_step, rows.pitch}; }
  Stack from(int64_t row) const { return {rows.from(row), point_step}; }
};

// Converts between images or weights and the matrices that one job multiplies. Each cell of a
// segment is a row of the stack.
class Method {
 public:
  virtual ~Method() = default;

  virtual void start(const Source& source) = 0;
  virtual void read_patches(const RowSegment& cells, Stack to) = 0;
  virtual void read_partner(const Source& partner, const RowSegment& cells, Stack to) = 0;
  virtual void write_results(Stack from, const RowSegment& cells, const Sink& sink,
                             ChannelSums& sums) = 0;

  // Here the stack is one panel: these rows of the matrix, and these channels of the results.
  virtual void read_weights(const float* weights, formulas::Range rows, formulas::Range channels,
                            Stack to) = 0;
  virtual void write_dweights(Stack from, formulas::Range rows, formulas::Range channels,
                              float* dweights) = 0;
};

}  // namespace tic::kernels::cpu
