#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/response_norm.h"

namespace tic::kernels::cuda {

void response_norm(formulas::ResponseNorm norm, Pixels pixels, ImageIn x, ImageOut y,
                   Stream stream);

// In two launches. The scratch memory holds a float for each value.
void response_norm_grad(formulas::ResponseNorm norm, Pixels pixels, ImageIn dy, ImageIn x,
                        ImageOut dx, std::byte* scratch, Stream stream);

}  // namespace tic::kernels::cuda
