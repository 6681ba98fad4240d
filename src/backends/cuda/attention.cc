// Attention as batches of cuBLAS's products, one for each head of each image.

#include "graph/ops/attention.h"

#include <algorithm>

#include "backends/cuda/cublas_types.h"
#include "backends/cuda/families.h"
#include "kernels/cuda/attention.h"

namespace tic::cuda {
namespace {

using formulas::AttentionShape;
using kernels::cuda::HeadMatrices;
using enum AttentionShape::Part;

// A row-major matrix for each head, in scratch memory.
struct MatrixBatch {
  size_t offset;
  DType dtype;
  int64_t rows;
  int64_t columns;
  bool is_transposed = false;

  MatrixBatch transposed() const { return {offset, dtype, columns, rows, !is_transposed}; }
  int leading() const { return narrow(is_transposed ? rows : columns); }
  cublasOperation_t operation() const { return is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }
};

// The work on some of the images, and where it keeps its matrices.
class AttentionSlice {
 public:
  AttentionSlice(AttentionShape shape, int64_t first_image, DType dtype, bool goes_backward)
      : matrices_{shape, padded(shape.tokens)}, first_image_(first_image) {
    const int64_t tokens = matrices_.padded_tokens;
    qkv_ = take(dtype, shape.head_depth, kParts);
    y_ = take(dtype, shape.head_depth);
    products_ = take(DType::kFloat32, tokens);
    weights_ = take(dtype, tokens);
    if (!goes_backward) return;
    dqkv_ = take(dtype, shape.head_depth, kParts);
    dweights_ = take(DType::kFloat32, tokens);
    dproducts_ = take(dtype, tokens);
  }

  // Tensor cores want every side to be a multiple of eight.
  static int64_t padded(int64_t tokens) { return (tokens + 7) / 8 * 8; }

  size_t scratch_bytes() const { return scratch_bytes_; }

  void forward(const Call& call, Context& gpu) const {
    split(call, /*input=*/0, qkv_);
    multiply(call, gpu, part(qkv_, kQueries), part(qkv_, kKeys).transposed(), products_);
    attention_weights(matrices_, floats_in(call, products_), image_of(call, weights_), call.stream);
    multiply(call, gpu, weights_, part(qkv_, kValues), y_);
    merge(call, y_);
  }

  void backward(const Call& call, Context& gpu) const {
    const MatrixBatch& dy = y_;
    split(call, /*input=*/0, dy);
    split(call, /*input=*/1, qkv_);
    multiply(call, gpu, part(qkv_, kQueries), part(qkv_, kKeys).transposed(), products_);
    multiply(call, gpu, dy, part(qkv_, kValues).transposed(), dweights_);
    attention_weights_grad(matrices_, floats_in(call, products_), floats_in(call, dweights_),
                           image_of(call, weights_), image_of(call, dproducts_), call.stream);
    multiply(call, gpu, dproducts_, part(qkv_, kKeys), part(dqkv_, kQueries));
    multiply(call, gpu, dproducts_.transposed(), part(qkv_, kQueries), part(dqkv_, kKeys));
    multiply(call, gpu, weights_.transposed(), dy, part(dqkv_, kValues));
    merge(call, dqkv_);
  }

 private:
  size_t bytes_of(const MatrixBatch& batch) const {
    return matrices_.per_part() * batch.rows * batch.columns * size_of(batch.dtype);
  }

  MatrixBatch take(DType dtype, int64_t columns, int parts = 1) {
    const MatrixBatch batch{scratch_bytes_, dtype, matrices_.padded_tokens, columns};
    scratch_bytes_ += align_up(parts * bytes_of(batch));
    return batch;
  }

  MatrixBatch part(MatrixBatch first, int index) const {
    first.offset += index * bytes_of(first);
    return first;
  }

  static ImageOut image_of(const Call& call, const MatrixBatch& batch) {
    return {call.io.scratch + batch.offset, storage_of(batch.dtype), batch.columns};
  }

  static const float* floats_in(const Call& call, const MatrixBatch& batch) {
    return reinterpret_cast<const float*>(call.io.scratch + batch.offset);
  }

  ImageOut own_images(std::byte* all, const TensorType& type) const {
    return {all + first_image_ * (type.bytes() / type.shape[0]), storage_of(type.dtype),
            type.shape[3]};
  }

  void split(const Call& call, int input, const MatrixBatch& to) const {
    split_heads(matrices_, own_images(call.io.inputs[input], call.types.in[input]),
                image_of(call, to), call.stream);
  }

  void merge(const Call& call, const MatrixBatch& from) const {
    merge_heads(matrices_, image_of(call, from), own_images(call.io.outputs[0], call.types.out[0]),
                call.stream);
  }

  // cuBLAS sees each matrix as its transpose, so b comes first.
  void multiply(const Call& call, Context& gpu, const MatrixBatch& a, const MatrixBatch& b,
                const MatrixBatch& result) const {
    const float one = 1;
    const float zero = 0;
    std::byte* scratch = call.io.scratch;
    check(cublasGemmStridedBatchedEx(
        gpu.cublas(), b.operation(), a.operation(), narrow(b.columns), narrow(a.rows),
        narrow(a.columns), &one, scratch + b.offset, cublas_type_of(b.dtype), b.leading(),
        b.rows * b.columns, scratch + a.offset, cublas_type_of(a.dtype), a.leading(),
        a.rows * a.columns, &zero, scratch + result.offset, cublas_type_of(result.dtype),
        result.leading(), result.rows * result.columns, narrow(matrices_.per_part()),
        cublas_arithmetic_for(a.dtype, gpu), CUBLAS_GEMM_DEFAULT));
  }

  HeadMatrices matrices_;
  int64_t first_image_;
  size_t scratch_bytes_ = 0;
  MatrixBatch qkv_{};
  MatrixBatch y_{};
  MatrixBatch products_{};
  MatrixBatch weights_{};
  MatrixBatch dqkv_{};
  MatrixBatch dweights_{};
  MatrixBatch dproducts_{};
};

// The weights take memory by the tokens' square, so a large batch goes in slices.
Kernel sliced_attention(const AttentionShape& whole, bool goes_backward, const Signature& types,
                        Context& gpu) {
  const int64_t tokens = AttentionSlice::padded(whole.tokens);
  const int64_t images =
      std::max<int64_t>(gpu.max_attention_weights() / (whole.heads * tokens * tokens), 1);
  std::vector<AttentionSlice> slices;
  for (int64_t first = 0; first < whole.batch; first += images) {
    AttentionShape shape = whole;
    shape.batch = std::min(images, whole.batch - first);
    slices.emplace_back(shape, first, types.in[0].dtype, goes_backward);
  }

  Kernel kernel = kernel_of(types, gpu, [slices, goes_backward, &gpu](const Call& call) {
    for (const AttentionSlice& slice : slices) {
      goes_backward ? slice.backward(call, gpu) : slice.forward(call, gpu);
    }
  });
  kernel.library = "cuBLAS";
  kernel.launches = static_cast<int>(slices.size()) * (goes_backward ? 9 : 5);
  kernel.scratch_bytes = slices.front().scratch_bytes();
  for (const AttentionSlice& slice : slices) *kernel.bytes_moved += 2 * slice.scratch_bytes();
  return kernel;
}

Kernel attention(const Attention& op, const Signature& types, Context& gpu) {
  return sliced_attention(op.shape_for(types.in[0].shape), /*goes_backward=*/false, types, gpu);
}

Kernel attention_grad(const AttentionGrad& op, const Signature& types, Context& gpu) {
  return sliced_attention(op.attention.shape_for(types.in[1].shape), /*goes_backward=*/true, types,
                          gpu);
}

}  // namespace

void add_attention(KernelTable& table, Context& gpu) {
  table.add_with(gpu, attention, attention_grad);
}

}  // namespace tic::cuda
