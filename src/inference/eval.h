#pragma once

#include "run/options/options.h"

namespace tic {

// Scores a checkpoint on each example of a split once, and prints the result. The workers take
// turns at the batches.
void eval(EvalOptions options, const Cluster& cluster);

}  // namespace tic
