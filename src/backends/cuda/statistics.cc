#include "kernels/cuda/statistics.h"

#include "backends/cuda/families.h"
#include "backends/cuda/first_stage.h"
#include "graph/ops/finished_sums.h"

namespace tic::cuda {
namespace {

using kernels::cuda::Coefficients;
using kernels::cuda::CoefficientsGrad;

// The moving statistics are the first two inputs and outputs.
kernels::cuda::MovingMoments moving_moments(const MovingAverage& mean,
                                            const MovingAverage& variance, const float* min_rate,
                                            const Call& call) {
  return {.last = call.pair(0),
          .next = call.result_pair(0),
          .mean = {mean.rate, min_rate, mean.gain},
          .variance = {variance.rate, min_rate, variance.gain}};
}

// The inputs from `first` on are the mean, the variance and gamma.
CoefficientsGrad gradient_at(const Call& call, int first, float epsilon, int64_t pixels) {
  return {.moments = call.pair(first),
          .gamma = call.io.in(first + 2),
          .epsilon = epsilon,
          .pixels = pixels,
          .result = call.result_pair(0),
          .dgamma_and_dbeta = call.result_pair(2)};
}

Kernel coefficients(const BatchNormCoefficients& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    kernels::cuda::coefficients(call.types.in[0].elements(), call.pair(0),
                                {call.io.in(2), call.io.in(3), op.epsilon, call.result_pair(0)},
                                call.stream);
  });
}

Kernel statistics(const Statistics& op, const Signature& types, Context& gpu) {
  return kernel_of(types, gpu, [op](const Call& call) {
    const Coefficients to{call.io.in(4), call.io.in(5), op.coefficients.epsilon,
                          call.result_pair(2),
                          moving_moments(op.mean, op.variance, call.io.in(6), call)};
    kernels::cuda::coefficients(call.types.in[0].elements(), call.pair(2), to, call.stream);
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
    kernels::cuda::coefficients_grad(
        call.types.in[0].elements(), call.pair(0),
        gradient_at(call, 2, op.coefficients.epsilon, op.moments.values_per_channel), call.stream);
  });
}

Kernel coefficients_grad(const BatchNormCoefficientsGrad& op, const Signature& types,
                         Context& gpu) {
  return statistics_grad({op, {.values_per_channel = 0}}, types, gpu);
}

Kernel moments(const Moments& op, const Signature& types, Context& gpu) {
  return with_moments(first_stage(op, types), types, gpu);
}

template <typename Sums>
Kernel daffine(const Sums& op, const Signature& types, Context& gpu) {
  return with_daffine(first_stage(op, types), types, gpu);
}

template <typename Sums, typename... Others>
FirstStage first_stage_of(const Op& op, const Signature& types) {
  if constexpr (sizeof...(Others) > 0) {
    if (op.as<Sums>() == nullptr) return first_stage_of<Others...>(op, types);
  }
  ensure(op.as<Sums>() != nullptr, "statistics follow an op that sums");
  return first_stage(*op.as<Sums>(), types);
}

FirstStage any_first_stage(const Op& op, const Signature& types, const Context& gpu) {
  if (const auto* forward = op.as<FusedConv>()) return first_stage(*forward, types, gpu);
  if (const auto* backward = op.as<FusedConvGrad>()) return first_stage(*backward, types, gpu);
  return first_stage_of<Moments, AffineCoefficientsGrad, SliceCoefficientsGrad, AffineAddGrad>(
      op, types);
}

template <typename T>
std::vector<T> without_first(int count, const std::vector<T>& all) {
  return {all.begin() + count, all.end()};
}

// That of `sums`, whose operands come after so many of the op that holds it.
FirstStage held_stage(const Op& sums, const Signature& types, int inputs, int outputs,
                      const Context& gpu) {
  const Signature held{without_first(inputs, types.in), without_first(outputs, types.out)};
  FirstStage stage = any_first_stage(sums, held, gpu);
  stage.bytes_moved += types.bytes() - held.bytes();
  stage.launch = [launch = stage.launch, held, inputs, outputs](const Call& call) {
    const Operands io{without_first(inputs, call.io.inputs),
                      without_first(outputs, call.io.outputs), call.io.scratch};
    return launch({held, io, call.stream});
  };
  return stage;
}

Kernel sums_and_statistics(const SumsAndStatistics& op, const Signature& types, Context& gpu) {
  const FirstStage stage = held_stage(op.sums, types, op.own_inputs(), op.own_outputs(), gpu);
  return with_moments(stage, types, gpu, [op](const Call& call) {
    Coefficients to{call.io.in(op.own_inputs() - 2), call.io.in(op.own_inputs() - 1),
                    op.coefficients.epsilon, call.result_pair(op.own_outputs() - 2)};
    if (op.moving)
      to.moving = moving_moments(op.moving->mean, op.moving->variance, call.io.in(2), call);
    return to;
  });
}

Kernel sums_and_statistics_grad(const SumsAndStatisticsGrad& op, const Signature& types,
                                Context& gpu) {
  const FirstStage stage = held_stage(op.sums, types, SumsAndStatisticsGrad::kOwnInputs,
                                      SumsAndStatisticsGrad::kOwnOutputs, gpu);
  return with_daffine(stage, types, gpu, [op](const Call& call) {
    return gradient_at(call, 0, op.coefficients.epsilon,
                       op.moments ? op.moments->values_per_channel : 0);
  });
}

}  // namespace

void add_statistics(KernelTable& table, Context& gpu) {
  table.add_with(gpu, coefficients, statistics, moments_grad, coefficients_grad, statistics_grad);
  table.add_with(gpu, moments, daffine<AffineCoefficientsGrad>, daffine<SliceCoefficientsGrad>,
                 daffine<AffineAddGrad>, sums_and_statistics, sums_and_statistics_grad);
}

}  // namespace tic::cuda
