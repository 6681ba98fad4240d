#include "backends/cuda/first_stage.h"

namespace tic::cuda {
namespace {

Kernel with_costs_of(const FirstStage& stage, Kernel kernel, int more_launches) {
  kernel.scratch_bytes = stage.scratch_bytes;
  kernel.launches = stage.launches + more_launches;
  kernel.bytes_moved = stage.bytes_moved;
  return kernel;
}

kernels::cuda::PairOut last_pair(const Call& call) {
  return call.result_pair(static_cast<int>(call.types.out.size()) - 2);
}

}  // namespace

Kernel unfinished(const FirstStage& stage, const Signature& types, Context& gpu) {
  return with_costs_of(stage, kernel_of(types, gpu, stage.launch), 0);
}

Kernel with_moments(const FirstStage& stage, const Signature& types, Context& gpu,
                    const Then<kernels::cuda::Coefficients>& then) {
  const auto launch = [sum = stage.launch, then](const Call& call) {
    kernels::cuda::finish_moments(sum(call), last_pair(call),
                                  then ? then(call) : kernels::cuda::Coefficients{}, call.stream);
  };
  return with_costs_of(stage, kernel_of(types, gpu, launch), 1);
}

Kernel with_daffine(const FirstStage& stage, const Signature& types, Context& gpu,
                    const Then<kernels::cuda::CoefficientsGrad>& then) {
  const auto launch = [sum = stage.launch, then](const Call& call) {
    kernels::cuda::finish_daffine(sum(call), last_pair(call),
                                  then ? then(call) : kernels::cuda::CoefficientsGrad{},
                                  call.stream);
  };
  return with_costs_of(stage, kernel_of(types, gpu, launch), 1);
}

}  // namespace tic::cuda
