#pragma once

#include <functional>

#include "graph/graph.h"

namespace tic {

using IsSupported = std::function<bool(const Op& op, const Types& inputs)>;

// Replaces groups of ops by those of ops/fused.h, wherever the device has the fused op.
// The result is pruned.
Graph fuse(const Graph& graph, const IsSupported& is_supported);

}  // namespace tic
