#pragma once

#include <functional>
#include <vector>

#include "backends/selftest/op_cases.h"

// Cases that are compared with the CPU, as the reference is too slow for them.
namespace tic {

// Each list is large, and so is built on demand.
using LazyCases = std::vector<std::function<std::vector<OpCase>()>>;

// Convolutions that are offered the engines which real models get, the smallest first.
LazyCases engine_cases(DType images);

// So many pixels that the GPU's grids reach their caps on blocks, as in every real run.
LazyCases capped_grid_cases(DType images);

// One for each distinct convolution of the graph, in each direction that it has.
LazyCases convolution_cases(const Graph& graph, DType images);

bool is_convolution(const Op& op);  // A dense one, in any direction.

}  // namespace tic
