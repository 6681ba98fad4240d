#pragma once

#include <cstdint>

namespace tic::kernels::cpu {

// log(1 + e^x), on the calling thread.
void softplus(int64_t count, const float* x, float* y);

}  // namespace tic::kernels::cpu
