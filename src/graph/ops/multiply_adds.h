#pragma once

#include "graph/op.h"

namespace tic {

// Those that an op cannot do without, before fusion. Zero unless it multiplies matrices.
int64_t multiply_adds_of(const Op& op, const Types& in, const Types& out);

}  // namespace tic
