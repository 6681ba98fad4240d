#pragma once

#include "graph/graph.h"

namespace tic {

// Reverse-mode differentiation. Given the gradient at `output`, appends the nodes that carry it
// back, and returns the gradient at each source. It stops where no source lies further back.
Values differentiate(Value output, Value output_gradient, const Values& sources);

}  // namespace tic
