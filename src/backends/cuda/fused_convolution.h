#pragma once

#include <optional>

#include "backends/cuda/first_stage.h"
#include "kernels/cuda/fused_convolution.h"

// What the depthwise and the pointwise kernels share.
namespace tic::cuda {

kernels::cuda::ConvForward operands_of(const FusedConv& op, const Call& call);
kernels::cuda::ConvBackward operands_of(const FusedConvGrad& op, const Call& call);

// For one kernel that gives both gradients, and a second launch that sums its partial dweights.
FirstStage with_partial_sums(const FusedConvGrad& op, const Signature& types,
                             decltype(FirstStage::launch) launch, size_t partials_bytes);

FirstStage depthwise_stage(const FusedConv& op, const Signature& types);
FirstStage depthwise_stage(const FusedConvGrad& op, const Signature& types);

// Nothing for a dense convolution that is left to cuDNN.
std::optional<FirstStage> pointwise_stage(const FusedConv& op, const Signature& types,
                                          const Context& gpu);
std::optional<FirstStage> pointwise_stage(const FusedConvGrad& op, const Signature& types,
                                          const Context& gpu);

}  // namespace tic::cuda
