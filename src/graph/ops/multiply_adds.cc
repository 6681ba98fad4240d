#include "graph/ops/multiply_adds.h"

#include "graph/ops/attention.h"
#include "graph/ops/convolution.h"

namespace tic {
namespace {

// In each direction, each weight meets each pixel of the layer's output once.
int64_t products_with(const TensorType& weights, const TensorType& layer_output) {
  return weights.elements() * (layer_output.elements() / layer_output.shape.back());
}

// Each value of the output, and of the queries, meets every token.
int64_t products_between_tokens(const TensorType& output) {
  return 2 * output.elements() * output.shape[1] * output.shape[2];
}

}  // namespace

int64_t multiply_adds_of(const Op& op, const Types& in, const Types& out) {
  if (op.is_any_of<Conv, Depthwise, Dense>()) return products_with(in[1], out[0]);
  if (op.is_any_of<ConvInputGrad, DenseInputGrad>()) return products_with(in[1], in[0]);
  if (op.is_any_of<ConvWeightGrad, DenseWeightGrad>()) return products_with(out[0], in[0]);
  if (op.is_any_of<DepthwiseGrad>()) return 2 * products_with(in[2], in[0]);
  if (op.is_any_of<Attention>()) return products_between_tokens(out[0]);
  if (op.is_any_of<AttentionGrad>()) return 2 * products_between_tokens(in[0]);
  return 0;
}

}  // namespace tic
