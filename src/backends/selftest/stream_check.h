#pragma once

#include "backends/selftest/op_cases.h"
#include "runtime/device.h"

namespace tic {

// Networks that branch, with their gradients. On a GPU they have every lowered op, and keep every
// stream busy.
std::vector<OpCase> branching_cases(DType images);

// Whether a deterministic device's replays of the case's program all give what its kernels give
// one at a time, each in memory of its own.
bool has_same_bits_when_forked(const OpCase& test, Device& device);

}  // namespace tic
