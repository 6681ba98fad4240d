#pragma once

#include "graph/ops/convolution.h"
#include "kernels/cpu/channels.h"
#include "kernels/cpu/convolution/arithmetic.h"
#include "runtime/kernel.h"

namespace tic::cpu {

using kernels::cpu::Arithmetic;
using kernels::cpu::Element;
using kernels::cpu::Pixels;

inline Element element_of(const TensorType& type) {
  return type.dtype == DType::kBfloat16 ? Element::kBfloat16 : Element::kFloat32;
}

inline Pixels pixels_of(const TensorType& type) {
  return {type.elements() / type.shape.back(), type.shape.back()};
}

// These take weights of any rank, as a matrix with their last dimension for its columns.
Kernel dense(const Dense& op, const Signature& types);
Kernel dense_input_grad(const DenseInputGrad& op, const Signature& types);
Kernel dense_weight_grad(const DenseWeightGrad& op, const Signature& types);

struct Kernels {
  KernelTable any_element;
  KernelTable floats_only;  // Images in bfloat16 are widened for these.
};

void add_attention(Kernels& kernels, Arithmetic in_bfloat16);
void add_basic(Kernels& kernels);
void add_convolution(Kernels& kernels, Arithmetic in_bfloat16);
void add_dense(Kernels& kernels);
void add_detection(Kernels& kernels);
void add_normalization(Kernels& kernels);
void add_pooling(Kernels& kernels);
void add_quantization(Kernels& kernels);
void add_update(Kernels& kernels);

}  // namespace tic::cpu
