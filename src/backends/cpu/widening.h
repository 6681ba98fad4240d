#pragma once

#include <functional>

#include "runtime/kernel.h"

namespace tic::cpu {

// For an op that is too small a part of any step to deserve a kernel for bfloat16. Its kernel for
// floats runs on copies in scratch memory. Where there is no bfloat16, that kernel is returned.
Kernel in_floats(const Signature& types, const std::function<Kernel(const Signature&)>& prepare);

}  // namespace tic::cpu
