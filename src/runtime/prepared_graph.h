#pragma once

#include <cstddef>
#include <vector>

#include "graph/graph.h"
#include "graph/passes/plan_memory.h"
#include "runtime/target.h"

// The stages between a graph and a Program. None takes memory on the device, so a caller can stop
// after either to see whether the Program would fit.
namespace tic {

// Also lowers it, for a target that packs its weights.
Graph fuse_for(const Target& target, const Graph& graph);

// The arena of a fused graph, on one stream and without the kernels' scratch memory.
size_t bytes_of_values(const Graph& fused);

struct PreparedGraph {
  Graph fused;
  std::vector<Kernel> kernels;  // One for each node; empty for inputs, variables and transfers.
  MemoryPlan plan;
  StreamPlan streams{};
};

PreparedGraph prepare_for(Target& target, Graph fused);

// Of one run.
struct Traffic {
  int64_t launches = 0;
  size_t bytes_moved = 0;                         // Each launch's operands and results.
  int64_t convolutions_without_tensor_cores = 0;  // Each direction counts.
};

Traffic traffic_of(const PreparedGraph& prepared);

Signature signature_of(const Graph& graph, const Node& node);

}  // namespace tic
