#include "kernels/cuda/attention.h"
#include "kernels/cuda/rows.cuh"

namespace tic::kernels::cuda {
namespace {

// Calls visit(the index of a pack among the matrices, its index among the tokens), where the second
// is negative in the padding.
template <typename Pack, typename Visit>
__device__ void for_each_pack_of_heads(HeadMatrices matrices, int64_t token_depth, Visit visit) {
  const formulas::AttentionShape& shape = matrices.shape;
  const int64_t c = thread_channel<Pack>();
  if (c >= token_depth) return;
  const int64_t first_matrix =
      c / shape.depth() * matrices.per_part() + c % shape.depth() / shape.head_depth;
  const int64_t column = c % shape.head_depth;
  grid_stride_pixels(shape.batch * matrices.padded_tokens, [&](int64_t row) {
    const int64_t image = row / matrices.padded_tokens;
    const int64_t token = row % matrices.padded_tokens;
    const int64_t matrix = first_matrix + image * shape.heads;
    visit((matrix * matrices.padded_tokens + token) * shape.head_depth + column,
          token < shape.tokens ? (image * shape.tokens + token) * token_depth + c : -1);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    split_heads_kernel(HeadMatrices matrices, ImageIn tokens, ImageOut heads) {
  wait_for_inputs();
  for_each_pack_of_heads<Pack>(matrices, tokens.depth, [&](int64_t in_heads, int64_t in_tokens) {
    store<Pack>(in_tokens >= 0 ? load<Pack>(tokens, in_tokens) : LanesOf<Pack>{}, heads, in_heads);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    merge_heads_kernel(HeadMatrices matrices, ImageIn heads, ImageOut tokens) {
  wait_for_inputs();
  for_each_pack_of_heads<Pack>(matrices, tokens.depth, [&](int64_t in_heads, int64_t in_tokens) {
    if (in_tokens >= 0) store<Pack>(load<Pack>(heads, in_heads), tokens, in_tokens);
  });
}

Grid grid_over_tokens(HeadMatrices matrices, int64_t token_depth, int lanes) {
  return grid_over({matrices.shape.batch * matrices.padded_tokens, token_depth}, lanes);
}

__host__ __device__ int64_t query_rows(HeadMatrices matrices) {
  return matrices.per_part() * matrices.padded_tokens;
}

// One row of products, and its softmax. All threads of the block must make one.
class SoftmaxRow {
 public:
  __device__ SoftmaxRow(HeadMatrices matrices, const float* products)
      : products_(products),
        first_(thread_row() * matrices.padded_tokens),
        columns_(thread_row() < query_rows(matrices) ? matrices.padded_tokens : 0),
        tokens_(matrices.shape.tokens),
        scale_(matrices.shape.scale()) {
    for_each_value([&](int64_t i) {
      if (is_token(i)) largest_ = fmaxf(largest_, products_[i]);
    });
    largest_ = reduce_over_row(largest_, Max{});
    float total = 0;
    for_each_value([&](int64_t i) { total += weight(i); });
    factor_ = 1 / reduce_over_row(total);
  }

  // Calls visit(index) for this thread's share.
  template <typename Visit>
  __device__ void for_each_value(Visit visit) const {
    for_each_pack_of_row<OneValue>(columns_, [&](int64_t c) { visit(first_ + c); });
  }

  __device__ float weight(int64_t i) const {
    return is_token(i) ? expf((products_[i] - largest_) * scale_) * factor_ : 0;
  }

 private:
  __device__ bool is_token(int64_t i) const { return i - first_ < tokens_; }

  const float* products_;
  int64_t first_;
  int64_t columns_;
  int64_t tokens_;
  float scale_;
  float largest_ = -INFINITY;
  float factor_ = 1;
};

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    attention_weights_kernel(HeadMatrices matrices, const float* products, ImageOut weights) {
  wait_for_inputs();
  const SoftmaxRow row(matrices, products);
  row.for_each_value([&](int64_t i) { set_value(weights, i, row.weight(i)); });
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    attention_weights_grad_kernel(HeadMatrices matrices, const float* products,
                                  const float* dweights, ImageOut weights, ImageOut dproducts) {
  wait_for_inputs();
  const SoftmaxRow row(matrices, products);
  float mean = 0;
  row.for_each_value([&](int64_t i) { mean += row.weight(i) * dweights[i]; });
  mean = reduce_over_row(mean);
  const float scale = matrices.shape.scale();
  row.for_each_value([&](int64_t i) {
    const float weight = row.weight(i);
    set_value(weights, i, weight);
    set_value(dproducts, i, weight * (dweights[i] - mean) * scale);
  });
}

}  // namespace

void split_heads(HeadMatrices matrices, ImageIn tokens, ImageOut heads, Stream stream) {
  with_pack(matrices.shape.head_depth, {tokens}, [&]<typename Pack>(Pack) {
    launch(split_heads_kernel<Pack>, grid_over_tokens(matrices, tokens.depth, Pack::kLanes), stream,
           matrices, tokens, heads);
  });
}

void merge_heads(HeadMatrices matrices, ImageIn heads, ImageOut tokens, Stream stream) {
  with_pack(matrices.shape.head_depth, {tokens}, [&]<typename Pack>(Pack) {
    launch(merge_heads_kernel<Pack>, grid_over_tokens(matrices, tokens.depth, Pack::kLanes), stream,
           matrices, heads, tokens);
  });
}

void attention_weights(HeadMatrices matrices, const float* products, ImageOut weights,
                       Stream stream) {
  launch(attention_weights_kernel, warp_for_each(query_rows(matrices)), stream, matrices, products,
         weights);
}

void attention_weights_grad(HeadMatrices matrices, const float* products, const float* dweights,
                            ImageOut weights, ImageOut dproducts, Stream stream) {
  launch(attention_weights_grad_kernel, warp_for_each(query_rows(matrices)), stream, matrices,
         products, dweights, weights, dproducts);
}

}  // namespace tic::kernels::cuda
