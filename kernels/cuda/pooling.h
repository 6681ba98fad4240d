#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/sweep.h"

namespace tic::kernels::cuda {

void max_pool(const formulas::Sweep& sweep, ImageIn x, ImageOut y, Stream stream);

// In two launches. The first stores in `argmax`, an image like dy, which tap of each window held
// the maximum, so its storage must hold the number of each exactly.
void max_pool_grad(const formulas::Sweep& sweep, ImageIn dy, ImageIn x, ImageOut argmax,
                   ImageOut dx, Stream stream);

void avg_pool(const formulas::Sweep& sweep, ImageIn x, ImageOut y, Stream stream);
void avg_pool_grad(const formulas::Sweep& sweep, ImageIn dy, ImageOut dx, Stream stream);

}  // namespace tic::kernels::cuda
