#include "backends/cuda/cublas_types.h"
#include "backends/cuda/families.h"
#include "graph/ops/convolution.h"
#include "kernels/cuda/basic.h"

namespace tic::cuda {
namespace {

// A row-major matrix among the inputs, and whether to take its transpose.
struct Factor {
  int input;
  cublasOperation_t operation = CUBLAS_OP_N;

  int row_length(int rows, int columns) const { return operation == CUBLAS_OP_N ? columns : rows; }
};

// [rows, inner] x [inner, columns]. cuBLAS sees each matrix as its transpose, so b comes first.
// Both must be of one element type, so weights are first rounded to that of a.
Kernel product(const Signature& types, Context& gpu, int rows, int inner, int columns, Factor a,
               Factor b) {
  const TensorType b_as_a = types.in[a.input].reshaped(types.in[b.input].shape);
  const bool rounds = b_as_a != types.in[b.input];
  const cudaDataType factors = cublas_type_of(b_as_a.dtype);
  const cublasComputeType_t arithmetic = cublas_arithmetic_for(b_as_a.dtype, gpu);
  Kernel kernel = kernel_of(types, gpu, [=, &gpu](const Call& call) {
    if (rounds) {
      kernels::cuda::cast(b_as_a.elements(), call.image(b.input), call.scratch_like(b_as_a),
                          call.stream);
    }
    const float one = 1;
    const float zero = 0;
    check(cublasGemmEx(
        gpu.cublas(), b.operation, a.operation, columns, rows, inner, &one,
        rounds ? call.io.scratch : call.io.inputs[b.input], factors, b.row_length(inner, columns),
        call.io.inputs[a.input], factors, a.row_length(rows, inner), &zero, call.io.outputs[0],
        cublas_type_of(call.types.out[0].dtype), columns, arithmetic, CUBLAS_GEMM_DEFAULT));
  });
  kernel.library = "cuBLAS";
  return rounds ? with_second_stage(kernel, b_as_a.bytes()) : kernel;
}

int batch_of(const Signature& types) { return narrow(types.in[0].shape[0]); }

Kernel dense(const Dense& /*op*/, const Signature& types, Context& gpu) {
  const Shape& weights = types.in[1].shape;
  return product(types, gpu, batch_of(types), narrow(weights[0]), narrow(weights[1]), {0}, {1});
}

Kernel dense_input_grad(const DenseInputGrad& /*op*/, const Signature& types, Context& gpu) {
  const Shape& weights = types.in[1].shape;
  return product(types, gpu, batch_of(types), narrow(weights[1]), narrow(weights[0]), {0},
                 {1, CUBLAS_OP_T});
}

Kernel dense_weight_grad(const DenseWeightGrad& /*op*/, const Signature& types, Context& gpu) {
  const Shape& weights = types.out[0].shape;
  return product(types, gpu, narrow(weights[0]), batch_of(types), narrow(weights[1]),
                 {1, CUBLAS_OP_T}, {0});
}

}  // namespace

void add_dense(KernelTable& table, Context& gpu) {
  table.add_with(gpu, dense, dense_input_grad, dense_weight_grad);
}

}  // namespace tic::cuda
