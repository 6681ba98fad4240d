#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/sweep.h"

namespace tic::kernels::cuda {

// `argmax` is an image like y that says which tap of each window held the maximum, so its storage
// must hold the number of each exactly. Either result may be null.
void max_pool(const formulas::Sweep& sweep, ImageIn x, ImageOut y, ImageOut argmax, Stream stream);
void max_pool_grad(const formulas::Sweep& sweep, ImageIn dy, ImageIn argmax, ImageOut dx,
                   Stream stream);

void avg_pool(const formulas::Sweep& sweep, ImageIn x, ImageOut y, Stream stream);
void avg_pool_grad(const formulas::Sweep& sweep, ImageIn dy, ImageOut dx, Stream stream);

}  // namespace tic::kernels::cuda
