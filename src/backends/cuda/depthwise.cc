// A plain op is a fused one with no options.

#include "kernels/cuda/depthwise.h"

#include "backends/cuda/families.h"
#include "graph/ops/fused.h"

namespace tic::cuda {
namespace {

using formulas::Sweep;

Kernel fused_conv(const FusedConv& op, const Signature& types, Context& gpu) {
  const Sweep sweep = op.window.sweep(types.in[0].shape);
  const Kernel kernel = kernel_of(types, gpu, [op, sweep](const Call& call) {
    kernels::cuda::DepthwiseForward io{call.applied(0, op.affine), call.io.in(op.affine ? 3 : 1),
                                       call.result(0)};
    if (op.moments) io.moments = call.result_pair(1);
    kernels::cuda::depthwise(sweep, io, call.io.scratch, call.stream);
  });
  return op.moments ? with_second_stage(kernel, kernels::cuda::depthwise_scratch_bytes(sweep))
                    : kernel;
}

// In the order that ops/fused.h gives.
kernels::cuda::DepthwiseBackward operands_of(const FusedConvGrad& op, const Call& call) {
  int index = 0;
  const auto take = [&](int count) { return std::exchange(index, index + count); };
  kernels::cuda::DepthwiseBackward io{
      .dy = {call.image(take(1))}, .dx = call.result(0), .dweights = call.io.out(1)};
  if (op.affine_grad) io.dy.through = call.applied(take(3), op.affine_grad);
  if (op.through_moments) io.dy.moments_term = call.affine(take(2));
  io.x = call.applied(take(op.affine ? 3 : 1), op.affine);
  io.weights = call.io.in(take(1));
  if (op.adds) io.addend = call.image(take(1));
  if (op.coefficients_grad) {
    io.x_came_from = call.applied(take(3), op.coefficients_grad);
    io.daffine = call.result_pair(2);
  }
  return io;
}

Kernel fused_conv_grad(const FusedConvGrad& op, const Signature& types, Context& gpu) {
  const Sweep sweep = op.window.sweep(*op.dx);
  const TensorType& dy = types.in[0];
  const size_t dz_bytes = op.affine_grad ? align_up(dy.bytes()) : 0;
  Kernel kernel = kernel_of(types, gpu, [op, sweep, dz_bytes](const Call& call) {
    const ImageOut dz = dz_bytes > 0 ? call.scratch_like(call.types.in[0]) : ImageOut{};
    kernels::cuda::depthwise_grad(sweep, operands_of(op, call), dz, call.io.scratch + dz_bytes,
                                  call.stream);
  });
  const size_t partials_bytes = kernels::cuda::depthwise_grad_scratch_bytes(sweep);
  const int sums = op.coefficients_grad ? 2 : 1;
  kernel.scratch_bytes = dz_bytes + partials_bytes;
  kernel.launches = 2 + sums;
  *kernel.bytes_moved += dz_bytes + dy.bytes() + 2 * partials_bytes * sums;
  return kernel;
}

Kernel depthwise(const Depthwise& op, const Signature& types, Context& gpu) {
  return fused_conv({.window = op.window, .is_depthwise = true}, types, gpu);
}

Kernel depthwise_grad(const DepthwiseGrad& op, const Signature& types, Context& gpu) {
  return fused_conv_grad({.window = op.window, .is_depthwise = true, .dx = types.out[0].shape},
                         types, gpu);
}

}  // namespace

void add_depthwise(KernelTable& table, Context& gpu) {
  table.add_with(gpu, fused_conv, fused_conv_grad, depthwise, depthwise_grad);
}

}  // namespace tic::cuda
