#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/attention.h"

// What attention needs around its matrix products, which are cuBLAS's.
namespace tic::kernels::cuda {

// Tokens as cuBLAS takes them: a matrix for each part, image and head, in that order. Each has a
// row for each token, and rows of zeros up to `padded_tokens`.
struct HeadMatrices {
  formulas::AttentionShape shape;
  int64_t padded_tokens;

  TIC_FORMULA int64_t per_part() const { return shape.batch * shape.heads; }
};

// The tokens have as many parts as their depth holds.
void split_heads(HeadMatrices matrices, ImageIn tokens, ImageOut heads, Stream stream);
void merge_heads(HeadMatrices matrices, ImageIn heads, ImageOut tokens, Stream stream);

// These take a square matrix for each head: the products of its queries and keys, and the gradient
// at its weights. The columns of the padding get zeros.
void attention_weights(HeadMatrices matrices, const float* products, ImageOut weights,
                       Stream stream);
void attention_weights_grad(HeadMatrices matrices, const float* products, const float* dweights,
                            ImageOut weights, ImageOut dproducts, Stream stream);

}  // namespace tic::kernels::cuda
