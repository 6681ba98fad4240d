#include "graph/ops/attention.h"

namespace tic {

formulas::AttentionShape Attention::shape_for(const Shape& qkv) const {
  const int64_t parts = formulas::AttentionShape::kParts * heads;
  ensure(qkv.size() == 4 && qkv[3] % parts == 0, "each head has queries, keys and values");
  return {.batch = qkv[0], .tokens = qkv[1] * qkv[2], .heads = heads, .head_depth = qkv[3] / parts};
}

Types Attention::infer(const Types& in) const {
  Shape result = in[0].shape;
  result.back() = shape_for(in[0].shape).depth();
  return {in[0].reshaped(result)};
}

Values Attention::gradient(const Backward& b) const {
  return {emit(AttentionGrad{*this}, {b.output_gradients[0], b.inputs[0]})};
}

}  // namespace tic
