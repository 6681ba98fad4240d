#pragma once

#include "run/options/options.h"

namespace tic {

// Scores a checkpoint on each example of a split once, and prints the result. The batches are
// sharded among the workers.
void eval(EvalOptions options, const Cluster& cluster);

}  // namespace tic
