#include "kernels/cuda/pointwise.h"

#include <algorithm>

#include "backends/cuda/fused_convolution.h"

namespace tic::cuda {
namespace {

using kernels::cuda::PointwiseLayer;

bool have_kernels(std::initializer_list<std::optional<Activation>> activations) {
  return std::ranges::all_of(activations, [](const std::optional<Activation>& activation) {
    return kernels::cuda::is_pointwise_activation(activation.value_or(kLinear));
  });
}

// Patches pay only where there are too few channels for cuDNN.
std::optional<PointwiseLayer> layer_of(const Window& window, const TensorType& x, int64_t depth) {
  const PointwiseLayer layer{window.sweep(x.shape), depth};
  if (x.dtype != DType::kBfloat16 || (layer.gathers() && x.shape[3] >= 8)) return std::nullopt;
  return layer;
}

}  // namespace

std::optional<FirstStage> pointwise_stage(const FusedConv& op, const Signature& types,
                                          const Context& gpu) {
  const std::optional<PointwiseLayer> layer =
      layer_of(op.window, types.in[0], types.out[0].shape[3]);
  if (!layer || !have_kernels({op.affine})) return std::nullopt;
  if (layer->gathers() ? op.affine.has_value() : !op.affine && !op.moments) return std::nullopt;
  const auto tiling = tile_pointwise(*layer, gpu.size());
  if (!tiling) return std::nullopt;

  const auto launch = [op, layer = *layer, tiling = *tiling](const Call& call) {
    return pointwise(layer, tiling, operands_of(op, call), call.io.scratch, call.stream);
  };
  const size_t partials_bytes = op.moments ? pointwise_scratch_bytes(*layer, *tiling) : 0;
  return FirstStage{launch, types.bytes() + 2 * partials_bytes, partials_bytes};
}

std::optional<FirstStage> pointwise_stage(const FusedConvGrad& op, const Signature& types,
                                          const Context& gpu) {
  if (!op.dweights || !op.affine_grad) return std::nullopt;
  const TensorType& x = types.in[op.through_moments ? 6 : 4];
  const std::optional<PointwiseLayer> layer = layer_of(op.window, x, types.in[0].shape[3]);
  if (!layer || !have_kernels({op.affine_grad, op.affine, op.coefficients_grad}) ||
      (layer->gathers() && (op.affine || op.dx))) {
    return std::nullopt;
  }
  // With an affine before x, the fusion rule takes no other affine's coefficients.
  const kernels::cuda::PointwiseGradOptions options{
      .has_dx = op.dx.has_value(),
      .has_x_affine = op.affine.has_value(),
      .has_addend = op.adds,
      .has_x_clamp = op.clamp_grad.has_value(),
      .has_other_z = op.coefficients_grad && !op.affine};
  const auto tiling = tile_pointwise_grad(*layer, options, gpu.size());
  if (!tiling) return std::nullopt;

  const auto launch = [op, options, layer = *layer, tiling = *tiling](const Call& call) {
    return pointwise_grad(layer, tiling, options, operands_of(op, call), call.io.scratch,
                          call.stream);
  };
  return with_partial_sums(op, types, launch, pointwise_grad_scratch_bytes(*layer, *tiling));
}

}  // namespace tic::cuda
