#include "kernels/cuda/depthwise.h"

#include "backends/cuda/fused_convolution.h"
#include "kernels/cuda/tiled_depthwise.h"

namespace tic::cuda {
namespace {

using formulas::Sweep;

// With an affine before x, the fusion rule takes no other affine's coefficients.
bool is_tiled(const FusedConvGrad& op, const Sweep& sweep) {
  return (op.affine || !op.coefficients_grad) &&
         kernels::cuda::has_tiled_depthwise_grad(
             sweep, {op.affine.value_or(kLinear), op.affine_grad.value_or(kLinear), op.adds});
}

FirstStage tiled_grad(const FusedConvGrad& op, const Sweep& sweep, const Signature& types) {
  const auto launch = [op, sweep](const Call& call) {
    return kernels::cuda::tiled_depthwise_grad(sweep, operands_of(op, call), call.io.scratch,
                                               call.stream);
  };
  return with_partial_sums(op, types, launch,
                           kernels::cuda::tiled_depthwise_grad_scratch_bytes(sweep));
}

FirstStage general_grad(const FusedConvGrad& op, const Sweep& sweep, const Signature& types) {
  const TensorType& dy = types.in[0];
  const size_t dz_bytes = op.affine_grad ? align_up(dy.bytes()) : 0;
  const auto launch = [op, sweep, dz_bytes](const Call& call) {
    const ImageOut dz = dz_bytes > 0 ? call.scratch_like(call.types.in[0]) : ImageOut{};
    return kernels::cuda::depthwise_grad(sweep, operands_of(op, call), dz,
                                         call.io.scratch + dz_bytes, call.stream);
  };
  const size_t partials_bytes = kernels::cuda::depthwise_grad_scratch_bytes(sweep);
  const int sums = op.coefficients_grad ? 2 : 1;
  return {.launch = launch,
          .bytes_moved = types.bytes() + dz_bytes + dy.bytes() + 2 * partials_bytes * sums,
          .scratch_bytes = dz_bytes + partials_bytes,
          .launches = 3};
}

}  // namespace

FirstStage depthwise_stage(const FusedConv& op, const Signature& types) {
  using namespace kernels::cuda;
  const Sweep sweep = op.window.sweep(types.in[0].shape);
  const bool tiled = has_tiled_depthwise(sweep, op.affine.value_or(kLinear));
  const auto launch = [op, sweep, tiled](const Call& call) {
    const ConvForward io = operands_of(op, call);
    return tiled ? tiled_depthwise(sweep, io, call.io.scratch, call.stream)
                 : kernels::cuda::depthwise(sweep, io, call.io.scratch, call.stream);
  };
  if (!op.moments) return {launch, types.bytes()};
  const size_t partials_bytes =
      tiled ? tiled_depthwise_scratch_bytes(sweep) : depthwise_scratch_bytes(sweep);
  return {launch, types.bytes() + 2 * partials_bytes, partials_bytes};
}

FirstStage depthwise_stage(const FusedConvGrad& op, const Signature& types) {
  const Sweep sweep = op.window.sweep(*op.dx);
  return is_tiled(op, sweep) ? tiled_grad(op, sweep, types) : general_grad(op, sweep, types);
}

}  // namespace tic::cuda
