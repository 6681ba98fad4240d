#include "graph/ops/pooling.h"

#include "backends/cpu/families.h"
#include "kernels/cpu/pooling.h"

namespace tic::cpu {
namespace {

Kernel max_pool(const MaxPool& op, const Signature& types) {
  return {[sweep = op.window.sweep(types.in[0].shape), element = element_of(types.in[0])](
              const Operands& io) { kernels::cpu::max_pool(sweep, element, io.in(0), io.out(0)); }};
}

Kernel max_pool_grad(const MaxPoolGrad& op, const Signature& types) {
  return {[sweep = op.window.sweep(types.in[1].shape),
           element = element_of(types.in[0])](const Operands& io) {
    kernels::cpu::max_pool_grad(sweep, element, io.in(0), io.in(1), io.out(0));
  }};
}

Kernel avg_pool(const AvgPool& op, const Signature& types) {
  return {[sweep = op.window.sweep(types.in[0].shape), element = element_of(types.in[0])](
              const Operands& io) { kernels::cpu::avg_pool(sweep, element, io.in(0), io.out(0)); }};
}

Kernel avg_pool_grad(const AvgPoolGrad& op, const Signature& types) {
  return {[sweep = op.window.sweep(op.input_shape),
           element = element_of(types.in[0])](const Operands& io) {
    kernels::cpu::avg_pool_grad(sweep, element, io.in(0), io.out(0));
  }};
}

}  // namespace

void add_pooling(Kernels& kernels) {
  kernels.any_element.add(max_pool, max_pool_grad, avg_pool, avg_pool_grad);
}

}  // namespace tic::cpu
