#pragma once

#include "graph/ops/convolution.h"
#include "runtime/kernel.h"

// These take weights of any rank, as a matrix with their last dimension for its columns.
namespace tic::cpu {

Kernel dense(const Dense& op, const Signature& types);
Kernel dense_input_grad(const DenseInputGrad& op, const Signature& types);
Kernel dense_weight_grad(const DenseWeightGrad& op, const Signature& types);

}  // namespace tic::cpu
