#include "backends/cuda/fused_convolution.h"

#include <utility>

#include "backends/cuda/families.h"

namespace tic::cuda {
namespace {

Kernel fused_conv(const FusedConv& op, const Signature& types, Context& gpu) {
  const FirstStage stage = first_stage(op, types, gpu);
  return op.moments ? with_moments(stage, types, gpu) : unfinished(stage, types, gpu);
}

Kernel fused_conv_grad(const FusedConvGrad& op, const Signature& types, Context& gpu) {
  const FirstStage stage = first_stage(op, types, gpu);
  return op.coefficients_grad ? with_daffine(stage, types, gpu) : unfinished(stage, types, gpu);
}

// A plain op is a fused one with no options.
Kernel depthwise(const Depthwise& op, const Signature& types, Context& gpu) {
  return fused_conv({.window = op.window, .is_depthwise = true}, types, gpu);
}

Kernel depthwise_grad(const DepthwiseGrad& op, const Signature& types, Context& gpu) {
  const FusedConvGrad fused{.window = op.window,
                            .is_depthwise = true,
                            .dweights = types.out[1].shape,
                            .dx = types.out[0].shape};
  return fused_conv_grad(fused, types, gpu);
}

}  // namespace

kernels::cuda::ConvForward operands_of(const FusedConv& op, const Call& call) {
  return {call.applied(0, op.affine), call.io.in(op.affine ? 3 : 1), call.result(0), op.moments};
}

// In the order that ops/fused.h gives. Every kernel gives the weights' gradient.
kernels::cuda::ConvBackward operands_of(const FusedConvGrad& op, const Call& call) {
  int index = 0;
  const auto take = [&](int count) { return std::exchange(index, index + count); };
  kernels::cuda::ConvBackward io{.dy = {call.image(take(1))},
                                 .dweights = call.io.out(op.dx ? 1 : 0),
                                 .x_clamp = op.clamp_grad.value_or(kLinear)};
  if (op.affine_grad) io.dy.through = call.applied(take(3), op.affine_grad);
  if (op.through_moments) io.dy.moments_term = call.affine(take(2));
  io.x = call.applied(take(op.affine ? 3 : 1), op.affine);
  if (!op.dx) return io;
  io.dx = call.result(0);
  io.weights = call.io.in(take(1));
  if (op.adds) io.addend = call.image(take(1));
  if (op.coefficients_grad) io.x_came_from = call.applied(take(3), op.coefficients_grad);
  return io;
}

FirstStage first_stage(const FusedConv& op, const Signature& types, const Context& gpu) {
  return op.is_depthwise ? depthwise_stage(op, types) : pointwise_stage(op, types, gpu).value();
}

FirstStage first_stage(const FusedConvGrad& op, const Signature& types, const Context& gpu) {
  return op.is_depthwise ? depthwise_stage(op, types) : pointwise_stage(op, types, gpu).value();
}

void add_fused_convolution(KernelTable& table, Context& gpu) {
  table.add_with(gpu, fused_conv, fused_conv_grad, depthwise, depthwise_grad);
}

FirstStage with_partial_sums(const FusedConvGrad& op, const Signature& types,
                             decltype(FirstStage::launch) launch, size_t partials_bytes) {
  // x, which is as large as dx, is among the operands twice then, and is read once.
  const size_t repeated_bytes = op.coefficients_grad && op.affine ? types.out[0].bytes() : 0;
  return {.launch = std::move(launch),
          .bytes_moved = types.bytes() - repeated_bytes + 2 * partials_bytes,
          .scratch_bytes = partials_bytes,
          .launches = 2};
}

}  // namespace tic::cuda
