#include "graph/ops/detection.h"

#include "backends/cpu/families.h"
#include "kernels/cpu/hard_examples.h"
#include "kernels/cpu/parallel.h"

namespace tic::cpu {
namespace {

using formulas::AnchorBatch;

// Calls visit(index, a batch of that picture alone), in parallel.
template <typename Visit>
void for_each_picture(const AnchorBatch& batch, const Visit& visit) {
  kernels::cpu::parallel_for(batch.pictures, batch.values_per_picture(),
                             [&](const kernels::cpu::Share& share) {
                               for (int64_t k = share.begin; k < share.end; ++k)
                                 visit(k, batch.picture(k));
                             });
}

Kernel mine_hard_examples(const MineHardExamples& op, const Signature& types) {
  return {[op, types](const Operands& io) {
    for_each_picture(anchor_batch(types.in, io.inputs), [&](int64_t k, const AnchorBatch& picture) {
      kernels::cpu::mine_hard_examples(op.rule, op.miner, picture, io.in<formulas::Box>(4),
                                       io.out(0) + k * picture.anchors);
    });
  }};
}

Kernel ssd_loss(const SsdLoss& op, const Signature& types) {
  const auto run = [rule = op.rule, types](const Operands& io) {
    const AnchorBatch batch = anchor_batch(types.in, io.inputs);
    auto* losses = reinterpret_cast<formulas::AnchorLoss*>(io.scratch);
    for_each_picture(batch, [&](int64_t k, const AnchorBatch& picture) {
      losses[k] = summed_losses(rule, picture);
    });
    formulas::AnchorLoss sums;
    for (int64_t k = 0; k < batch.pictures; ++k) sums.add(losses[k]);
    *io.out(0) = rule.weights.localization * sums.localization;
    *io.out(1) = rule.weights.classification * sums.classification;
  };
  return {run, types.in[1].shape[0] * sizeof(formulas::AnchorLoss)};
}

Kernel ssd_loss_grad(const SsdLossGrad& op, const Signature& types) {
  return {[rule = op.rule, types](const Operands& io) {
    for_each_picture(anchor_batch(types.in, io.inputs), [&](int64_t k, const AnchorBatch& picture) {
      float* dpredictions = io.out(0) + k * picture.values_per_picture();
      std::fill_n(dpredictions, picture.values_per_picture(), 0.0F);
      for (int64_t i = 0; i < picture.anchors; ++i) {
        if (picture.weights[i] == 0) continue;
        anchor_loss_grad(rule, picture, i, {*io.in(4), *io.in(5)}, dpredictions);
      }
    });
  }};
}

}  // namespace

void add_detection(Kernels& kernels) {
  kernels.floats_only.add(mine_hard_examples, ssd_loss, ssd_loss_grad);
}

}  // namespace tic::cpu
