#include "graph/ops/loss.h"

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

// From the inputs of a loss, which start at this index.
kernels::cuda::Prediction prediction_at(const Call& call, int first, float weight) {
  const Operands& io = call.io;
  const float* class_weights = io.inputs.size() > first + 2 ? io.in(first + 2) : nullptr;
  return {pixels_of(call.types.in[first + 1]), io.in(first), io.in(first + 1), class_weights,
          weight};
}

Kernel with_mean_of_examples(const Kernel& kernel, const Signature& types) {
  return with_second_stage(kernel, types.in[1].shape[0] * sizeof(float));
}

Kernel cross_entropy(const CrossEntropy& op, const Signature& types, Context& gpu) {
  const Kernel kernel = kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::cross_entropy(prediction_at(call, 0, op.weight), call.io.out(0), call.io.scratch,
                                 call.stream);
  });
  return with_mean_of_examples(kernel, types);
}

Kernel cross_entropy_grad(const CrossEntropyGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::cross_entropy_grad(prediction_at(call, 1, op.weight), call.io.in(0),
                                      call.io.out(0), call.stream);
  });
}

Kernel sigmoid_loss(const SigmoidLoss& op, const Signature& types, Context& gpu) {
  const Kernel kernel = kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::sigmoid_loss(prediction_at(call, 0, op.weight), op.threshold, call.io.out(0),
                                call.io.scratch, call.stream);
  });
  return with_mean_of_examples(kernel, types);
}

Kernel sigmoid_loss_grad(const SigmoidLossGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [loss = op.loss](const Call& call) {
    kernels::cuda::sigmoid_loss_grad(prediction_at(call, 1, loss.weight), loss.threshold,
                                     call.io.in(0), call.io.out(0), call.stream);
  });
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
  table.add_with(gpu, sigmoid_loss, sigmoid_loss_grad);
}

}  // namespace tic::cuda
