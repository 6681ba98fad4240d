#pragma once

#include "kernels/cpu/convolution/product.h"

// Products between matrices that a worker has in its cache, in floats or in pairs of bfloat16. Rows
// must have the pitch that pitch_for gives, and `max_count` bounds their number in a call.
namespace tic::kernels::cpu {

// The right-hand factor of many products.
class PackedMatrix {
 public:
  PackedMatrix(Factors factors, int64_t rows, int64_t columns, int64_t max_count,
               ScratchAllocator& memory);

  void pack(ConstRows from) const;

  // out = left * this, over `count` rows.
  void multiply(int64_t count, ConstRows left, Rows out) const;

 private:
  Factors factors_;
  int64_t rows_;
  PanelLayout layout_;
  float* panels_;
  Rows paired_left_;
};

// A sum of transpose(a) * b over blocks of rows.
class SumOfProducts {
 public:
  SumOfProducts(Factors factors, int64_t a_width, int64_t b_width, int64_t max_count,
                ScratchAllocator& memory);

  void add(int64_t count, ConstRows a, ConstRows b);

  // The next `add` starts a new sum.
  void take(Rows to);

 private:
  Factors factors_;
  int64_t a_width_;
  int64_t b_width_;
  PanelLayout layout_;
  float* panels_;
  Rows paired_a_;
  Rows paired_b_;
  bool has_terms_ = false;
};

}  // namespace tic::kernels::cpu
