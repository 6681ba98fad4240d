#pragma once

#include "graph/graph.h"

namespace tic {

// Drops the nodes that no output, assignment or Send needs. Inputs stay, so that feeding one always
// works.
Graph prune(const Graph& graph);

}  // namespace tic
