#include "graph/ops/detection.h"

#include "backends/cuda/call.h"
#include "backends/cuda/families.h"
#include "kernels/cuda/hard_examples.h"
#include "kernels/cuda/ssd_loss.h"

namespace tic::cuda {
namespace {

formulas::AnchorBatch anchors_of(const Call& call) {
  return anchor_batch(call.types.in, call.io.inputs);
}

Kernel mine_hard_examples(const MineHardExamples& op, const Signature& types, Context& gpu) {
  Kernel kernel = kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::mine_hard_examples(op.rule, op.miner, anchors_of(call),
                                      call.io.in<formulas::Box>(4), call.io.out(0), call.io.scratch,
                                      call.stream);
  });
  kernel = with_second_stage(kernel, kernels::cuda::mining_scratch_bytes(types.out[0].elements()));
  kernel.launches = kernels::cuda::kMiningLaunches;
  return kernel;
}

Kernel ssd_loss(const SsdLoss& op, const Signature& types, Context& gpu) {
  const Kernel kernel = kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::ssd_loss(op.rule, anchors_of(call), call.io.out(0), call.io.out(1),
                            call.io.scratch, call.stream);
  });
  return with_second_stage(kernel, types.in[1].shape[0] * sizeof(formulas::AnchorLoss));
}

Kernel ssd_loss_grad(const SsdLossGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::ssd_loss_grad(op.rule, anchors_of(call), call.io.in(4), call.io.in(5),
                                 call.io.out(0), call.stream);
  });
}

}  // namespace

void add_detection(KernelTable& table, Context& gpu) {
  table.add_with(gpu, mine_hard_examples, ssd_loss, ssd_loss_grad);
}

}  // namespace tic::cuda
