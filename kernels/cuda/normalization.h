#pragma once

#include "kernels/cuda/channels.h"

// Batch norm's passes over images. ops/normalization.h and ops/fused.h say what each computes.
namespace tic::kernels::cuda {

// For the launchers that take scratch memory, where they leave their sums.
size_t pair_sums_scratch_bytes(Pixels pixels);

PairSums sum_moments(Pixels pixels, ImageIn z, std::byte* scratch, Stream stream);

// What is added after an affine, unless it is null, and the clamp after that.
struct Residual {
  ImageIn values{};
  formulas::Activation activation = formulas::kLinear;
};

// With no affine and no residual, it copies.
void affine(Pixels pixels, AppliedAffine applied, Residual residual, ImageOut y, Stream stream);

void affine_input_grad(Pixels pixels, GradientIn gradient, ImageOut dz, Stream stream);

// The gradient at a residual sum: dy + addend, back through the clamp that gave y. Each may be
// null.
struct SumGradient {
  ImageIn dy;
  ImageIn addend{};
  Residual y{};
  ImageOut dsum{};
};

// The gradients of the scale and the shift.
PairSums sum_coefficients_grad(Pixels pixels, SumGradient gradient, AppliedAffine applied,
                               std::byte* scratch, Stream stream);

}  // namespace tic::kernels::cuda
