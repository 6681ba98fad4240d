#include "graph/ops/attention.h"

#include "backends/cpu/families.h"
#include "kernels/cpu/attention/attention.h"

namespace tic::cpu {
namespace {

using kernels::cpu::Factors;
using kernels::cpu::SelfAttention;

// Its matrices are too small for oneDNN, so only our own products take bfloat16.
SelfAttention attention_over(const Attention& op, const TensorType& qkv, Arithmetic in_bfloat16) {
  const bool takes_pairs = qkv.dtype == DType::kBfloat16 && in_bfloat16 == Arithmetic::kPairs;
  return {op.shape_for(qkv.shape), element_of(qkv),
          takes_pairs ? Factors::kPairs : Factors::kFloats};
}

Kernel attention(const Attention& op, const Signature& types, Arithmetic in_bfloat16) {
  const SelfAttention heads = attention_over(op, types.in[0], in_bfloat16);
  return {[heads](const Operands& io) { heads.forward(io.in(0), io.out(0), io.scratch); },
          heads.scratch_bytes()};
}

Kernel attention_grad(const AttentionGrad& op, const Signature& types, Arithmetic in_bfloat16) {
  const SelfAttention heads = attention_over(op.attention, types.in[1], in_bfloat16);
  return {
      [heads](const Operands& io) { heads.backward(io.in(0), io.in(1), io.out(0), io.scratch); },
      heads.scratch_bytes()};
}

}  // namespace

void add_attention(Kernels& kernels, Arithmetic in_bfloat16) {
  kernels.any_element.add_given(in_bfloat16, attention, attention_grad);
}

}  // namespace tic::cpu
