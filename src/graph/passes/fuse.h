#pragma once

#include <functional>

#include "graph/graph.h"

namespace tic {

// Replaces groups of ops by those of ops/fused.h, wherever the device has the fused op.
// The result is pruned.
Graph fuse(const Graph& graph, const std::function<bool(const Op&)>& is_supported);

}  // namespace tic
