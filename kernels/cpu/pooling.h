#pragma once

#include "kernels/cpu/elements.h"
#include "kernels/formulas/sweep.h"

namespace tic::kernels::cpu {

void max_pool(const formulas::Sweep& sweep, Element element, const void* x, void* y);
void max_pool_grad(const formulas::Sweep& sweep, Element element, const void* dy, const void* x,
                   void* dx);
void avg_pool(const formulas::Sweep& sweep, Element element, const void* x, void* y);
void avg_pool_grad(const formulas::Sweep& sweep, Element element, const void* dy, void* dx);

}  // namespace tic::kernels::cpu
