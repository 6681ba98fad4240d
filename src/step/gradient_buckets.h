#pragma once

#include <cstdint>
#include <vector>

#include "runtime/program.h"
#include "step/variable_groups.h"

namespace tic {

// A slice of the flat gradient buffer that goes into one all-reduce.
struct GradientBucket {
  Tensor gradients;
  int64_t ready_after;  // So many launches of the gradient program.
};

// In the order in which the backward pass fills them, and the last is ready at its end. They depend
// on the variables alone, so every clone has the same. Unless the all-reduces overlap the pass,
// there is one bucket.
std::vector<GradientBucket> gradient_buckets(const VariableGroup& trained, const Tensor& gradients,
                                             const Program& program, bool overlap);

}  // namespace tic
