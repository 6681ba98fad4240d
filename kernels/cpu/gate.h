#pragma once

#include <cstdint>

#include "kernels/cpu/channels.h"

// Multiplying by one number for each channel of each image. `image` is the size of one of them.
namespace tic::kernels::cpu {

// `y` may be the same memory as `x`.
void gate(int64_t batch, Pixels image, Element element, const void* x, const void* gates, void* y);

void gate_grad(int64_t batch, Pixels image, Element element, const void* dy, const void* x,
               void* dgates);

}  // namespace tic::kernels::cpu
