#pragma once

#include <functional>

#include "backends/cuda/call.h"
#include "graph/ops/fused.h"
#include "kernels/cuda/statistics.h"

namespace tic::cuda {

// All that an op which sums over pixels does before the launch that finishes its last two outputs.
struct FirstStage {
  std::function<kernels::cuda::PairSums(const Call&)> launch;
  size_t bytes_moved = 0;  // With what the finishing launch reads and writes.
  size_t scratch_bytes = 0;
  int launches = 1;
};

// What the finishing launch makes of the sums, if anything.
template <typename Arithmetic>
using Then = std::function<Arithmetic(const Call&)>;

// The stage as a kernel: alone, or with the launch that finishes it.
Kernel unfinished(const FirstStage& stage, const Signature& types, Context& gpu);
Kernel with_moments(const FirstStage& stage, const Signature& types, Context& gpu,
                    const Then<kernels::cuda::Coefficients>& then = {});
Kernel with_daffine(const FirstStage& stage, const Signature& types, Context& gpu,
                    const Then<kernels::cuda::CoefficientsGrad>& then = {});

FirstStage first_stage(const Moments& op, const Signature& types);
FirstStage first_stage(const AffineCoefficientsGrad& op, const Signature& types);
FirstStage first_stage(const SliceCoefficientsGrad& op, const Signature& types);
FirstStage first_stage(const AffineAddGrad& op, const Signature& types);

// These are all of the op, if it has no such outputs.
FirstStage first_stage(const FusedConv& op, const Signature& types, const Context& gpu);
FirstStage first_stage(const FusedConvGrad& op, const Signature& types, const Context& gpu);

}  // namespace tic::cuda
