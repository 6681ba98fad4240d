#include "kernels/cuda/statistics.h"

#include "backends/cuda/families.h"
#include "graph/ops/fused.h"

namespace tic::cuda {
namespace {

// The inputs from `first` on are the mean, the variance and gamma.
kernels::cuda::Statistics statistics_at(const Call& call, int first, float epsilon) {
  return {call.types.in[first].elements(), call.pair(first), call.io.in(first + 2), epsilon};
}

Kernel coefficients(const BatchNormCoefficients& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::coefficients(statistics_at(call, 0, op.epsilon), call.io.in(3), {},
                                call.result_pair(0), call.stream);
  });
}

Kernel statistics(const Statistics& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    const float* min_rate = call.io.in(6);
    const kernels::cuda::MovingMoments moving{
        .last = call.pair(0),
        .next = call.result_pair(0),
        .mean = {op.mean.rate, min_rate, op.mean.gain},
        .variance = {op.variance.rate, min_rate, op.variance.gain}};
    kernels::cuda::coefficients(statistics_at(call, 2, op.coefficients.epsilon), call.io.in(5),
                                moving, call.result_pair(2), call.stream);
  });
}

Kernel moments_grad(const MomentsGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::moments_grad({op.values_per_channel, call.types.in[0].elements()}, call.pair(0),
                                call.io.in(2), call.result_pair(0), call.stream);
  });
}

Kernel statistics_grad(const StatisticsGrad& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::coefficients_grad(statistics_at(call, 2, op.coefficients.epsilon), call.pair(0),
                                     op.moments.values_per_channel, call.result_pair(0),
                                     call.result_pair(2), call.stream);
  });
}

Kernel coefficients_grad(const BatchNormCoefficientsGrad& op, const Signature& types,
                         Context& gpu) {
  return statistics_grad({op, {.values_per_channel = 0}}, types, gpu);
}

}  // namespace

void add_statistics(KernelTable& table, Context& gpu) {
  table.add_with(gpu, coefficients, statistics, moments_grad, coefficients_grad, statistics_grad);
}

}  // namespace tic::cuda
