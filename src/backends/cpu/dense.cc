#include <dnnl.hpp>

#include "backends/cpu/families.h"

namespace tic::cpu {
namespace {

// A row-major matrix among the inputs, and whether to take its transpose.
struct Factor {
  int input;
  bool transposed = false;
};

// [rows, inner] x [inner, columns].
Kernel product(int64_t rows, int64_t inner, int64_t columns, Factor a, Factor b) {
  const auto run = [=](const Operands& io) {
    const dnnl::status status =
        dnnl::sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', rows, columns, inner, 1,
                    io.in(a.input), a.transposed ? rows : inner, io.in(b.input),
                    b.transposed ? inner : columns, 0, io.out(0), columns);
    ensure(status == dnnl::status::success, "oneDNN multiplies matrices");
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

void add_dense(KernelTable& table) { table.add(dense, dense_input_grad, dense_weight_grad); }

}  // namespace tic::cpu
