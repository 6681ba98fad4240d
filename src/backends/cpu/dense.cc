#include <dnnl.hpp>

#include <atomic>

#include "backends/cpu/families.h"
#include "kernels/cpu/parallel.h"

namespace tic::cpu {
namespace {

using formulas::Range;

// A row-major matrix among the inputs, and whether to take its transpose.
struct Factor {
  int input;
  bool transposed = false;
};

// [rows, inner] x [inner, columns]. Workers share out the longer side of the result, which also
// divides the larger factor among them.
Kernel product(int64_t rows, int64_t inner, int64_t columns, Factor a, Factor b) {
  const int64_t a_pitch = a.transposed ? rows : inner;
  const int64_t b_pitch = b.transposed ? inner : columns;
  const auto multiply = [=](const Operands& io, Range down, Range across) {
    return dnnl::sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', length(down),
                       length(across), inner, 1,
                       io.in(a.input) + down.begin * (a.transposed ? 1 : a_pitch), a_pitch,
                       io.in(b.input) + across.begin * (b.transposed ? b_pitch : 1), b_pitch, 0,
                       io.out(0) + down.begin * columns + across.begin, columns);
  };
  const auto run = [=](const Operands& io) {
    constexpr int64_t kUnit = kernels::cpu::kCacheLineFloats;
    const int64_t longer = std::max(rows, columns);
    const int64_t units = kernels::cpu::divide_up(longer, kUnit);
    std::atomic<bool> has_failed = false;
    kernels::cpu::parallel_for(units, inner * std::min(rows, columns), [&](const auto& share) {
      const Range part{share.begin * kUnit, std::min(share.end * kUnit, longer)};
      const dnnl::status status =
          rows > columns ? multiply(io, part, {0, columns}) : multiply(io, {0, rows}, part);
      if (status != dnnl::status::success) has_failed = true;
    });
    ensure(!has_failed, "oneDNN multiplies matrices");
  };
  return {.run = run, .library = "oneDNN"};
}

Shape as_matrix(const TensorType& weights) {
  return {weights.elements() / weights.shape.back(), weights.shape.back()};
}

}  // namespace

Kernel dense(const Dense& /*op*/, const Signature& types) {
  const Shape weights = as_matrix(types.in[1]);
  return product(types.in[0].shape[0], weights[0], weights[1], {0}, {1});
}

Kernel dense_input_grad(const DenseInputGrad& /*op*/, const Signature& types) {
  const Shape weights = as_matrix(types.in[1]);
  return product(types.in[0].shape[0], weights[1], weights[0], {0}, {1, true});
}

Kernel dense_weight_grad(const DenseWeightGrad& /*op*/, const Signature& types) {
  const Shape weights = as_matrix(types.out[0]);
  return product(weights[0], types.in[0].shape[0], weights[1], {1, true}, {0});
}

void add_dense(Kernels& kernels) {
  kernels.floats_only.add(dense, dense_input_grad, dense_weight_grad);
}

}  // namespace tic::cpu
