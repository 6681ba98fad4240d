#pragma once

#include "kernels/cuda/launch.h"

// graph/ops/normalization.h says what these compute. `factors` has a number for each pixel.
namespace tic::kernels::cuda {

void layer_norm(Pixels pixels, ImageIn x, const float* epsilon, ImageOut y, float* factors,
                Stream stream);
void layer_norm_grad(Pixels pixels, ImageIn dy, ImageIn y, const float* factors, ImageOut dx,
                     Stream stream);

}  // namespace tic::kernels::cuda
