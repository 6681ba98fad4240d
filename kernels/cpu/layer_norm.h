#pragma once

#include "kernels/cpu/channels.h"

// graph/ops/normalization.h says what these compute. `factors` has a number for each pixel.
namespace tic::kernels::cpu {

void layer_norm(Pixels pixels, Element element, const void* x, float epsilon, void* y,
                float* factors);

// `dx` may be the same memory as `dy`.
void layer_norm_grad(Pixels pixels, Element element, const void* dy, const void* y,
                     const float* factors, void* dx);

}  // namespace tic::kernels::cpu
