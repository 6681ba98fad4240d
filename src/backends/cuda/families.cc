#include "backends/cuda/families.h"

#include "backends/cuda/fused_convolution.h"

namespace tic::cuda {

KernelTable gpu_kernels(Context& gpu) {
  KernelTable table;
  for (const auto add : {add_attention, add_basic, add_convolution, add_dense, add_detection,
                         add_fused_convolution, add_image, add_loss, add_normalization, add_packing,
                         add_pooling, add_quantization, add_statistics, add_update}) {
    add(table, gpu);
  }
  return table;
}

// Most dense convolutions are cuDNN's, whose precompiled engines fuse nothing.
bool has_kernel(const KernelTable& table, const Op& op, const Types& inputs, const Context& gpu) {
  const auto is_ours = [&](const auto& convolution) {
    return convolution.is_depthwise ||
           pointwise_stage(convolution, {inputs, op.infer(inputs)}, gpu).has_value();
  };
  if (const auto* forward = op.as<FusedConv>()) return is_ours(*forward);
  if (const auto* backward = op.as<FusedConvGrad>()) return is_ours(*backward);
  return table.has(op);
}

}  // namespace tic::cuda
