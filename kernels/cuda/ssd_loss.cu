#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/ssd_loss.h"

namespace tic::kernels::cuda {
namespace {

using formulas::AnchorBatch;
using formulas::AnchorLoss;
using formulas::SsdLossRule;

__device__ AnchorLoss sum_over_block(AnchorLoss own) {
  const auto sums = reduce_over_y(Sums<float, 2>{{own.localization, own.classification}});
  return {sums.of[0], sums.of[1]};
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    picture_losses_kernel(SsdLossRule rule, AnchorBatch batch, AnchorLoss* losses) {
  wait_for_inputs();
  const AnchorLoss sums =
      sum_over_block(summed_losses(rule, batch.picture(blockIdx.x), threadIdx.y, blockDim.y));
  if (threadIdx.y == 0) losses[blockIdx.x] = sums;
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    batch_losses_kernel(AnchorLoss weights, int64_t pictures, const AnchorLoss* losses,
                        float* localization, float* classification) {
  wait_for_inputs();
  AnchorLoss sums;
  for (int64_t k = threadIdx.y; k < pictures; k += blockDim.y) sums.add(losses[k]);
  sums = sum_over_block(sums);
  if (threadIdx.y != 0) return;
  *localization = weights.localization * sums.localization;
  *classification = weights.classification * sums.classification;
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    predictions_grad_kernel(SsdLossRule rule, AnchorBatch batch, const float* dlocalization,
                            const float* dclassification, float* dpredictions) {
  wait_for_inputs();
  grid_stride_loop(batch.pictures * batch.anchors, [&](int64_t i) {
    anchor_loss_grad(rule, batch, i, {*dlocalization, *dclassification}, dpredictions);
  });
}

}  // namespace

void ssd_loss(SsdLossRule rule, AnchorBatch batch, float* localization, float* classification,
              std::byte* scratch, Stream stream) {
  auto* losses = reinterpret_cast<AnchorLoss*>(scratch);
  launch(picture_losses_kernel, block_for_each(batch.pictures, sizeof(AnchorLoss)), stream, rule,
         batch, losses);
  launch(batch_losses_kernel, block_for_each(1, sizeof(AnchorLoss)), stream, rule.weights,
         batch.pictures, losses, localization, classification);
}

void ssd_loss_grad(SsdLossRule rule, AnchorBatch batch, const float* dlocalization,
                   const float* dclassification, float* dpredictions, Stream stream) {
  launch(predictions_grad_kernel, grid_along(batch.pictures * batch.anchors), stream, rule, batch,
         dlocalization, dclassification, dpredictions);
}

}  // namespace tic::kernels::cuda
