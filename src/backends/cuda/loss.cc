#include "ops/loss.h"

#include "backends/cuda/families.h"
#include "kernels/cuda/loss.h"

namespace tic::cuda {
namespace {

Kernel smooth_targets(const SmoothTargets& op, const Signature& types, Context& gpu) {
  return {[op, examples = pixels_of(types.out[0]), &gpu](const Operands& io) {
    kernels::cuda::smooth_targets(examples, op.smoothing, io.in<int32_t>(0), io.out(0),
                                  gpu.stream());
  }};
}

Kernel cross_entropy(const CrossEntropy& op, const Signature& types, Context& gpu) {
  const Pixels examples = pixels_of(types.in[1]);
  const Kernel kernel = kernel_of(types, gpu, [op, examples](const Call& call) {
    const Operands& io = call.io;
    kernels::cuda::cross_entropy({examples, io.in(0), io.in(1), op.weight}, io.out(0), io.scratch,
                                 call.stream);
  });
  return with_second_stage(kernel, examples.count * sizeof(float));
}

Kernel cross_entropy_grad(const CrossEntropyGrad& op, const Signature& types, Context& gpu) {
  return {[op, examples = pixels_of(types.in[2]), &gpu](const Operands& io) {
    kernels::cuda::cross_entropy_grad({examples, io.in(1), io.in(2), op.weight}, io.in(0),
                                      io.out(0), gpu.stream());
  }};
}

Kernel weight_penalty(const WeightPenalty& op, const Signature& types, Context& gpu) {
  const int64_t count = types.in[0].elements();
  const Kernel kernel = kernel_of(types, gpu, [op, count](const Call& call) {
    const Operands& io = call.io;
    kernels::cuda::weight_penalty(count, op.decay, io.in(0), io.out(0), io.scratch, call.stream);
  });
  return with_second_stage(kernel, kernels::cuda::weight_penalty_scratch_bytes(count));
}

}  // namespace

void add_loss(KernelTable& table, Context& gpu) {
  table.add_with(gpu, smooth_targets, cross_entropy, cross_entropy_grad, weight_penalty);
}

}  // namespace tic::cuda
