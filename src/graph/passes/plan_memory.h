#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "graph/graph.h"
#include "graph/passes/plan_streams.h"

namespace tic {

// Where a value lives: at an offset in the program's arena, or in the variable of this name.
using Place = std::variant<size_t, std::string>;

struct MemoryPlan {
  std::map<Port, Place> places;
  std::vector<size_t> scratch_offsets;  // For each node.
  size_t arena_bytes = 0;
  // A value is computed straight into the variable that it is assigned to, unless the old value is
  // still to be read. These are the exceptions, to be copied after the last node.
  std::map<std::string, Port> late_assignments;
};

// Values share memory if every use of one has finished before the other is made, however the
// streams interleave. Inputs and constants are never overwritten, and outputs last until the next
// run.
MemoryPlan plan_memory(const Graph& graph, const std::vector<size_t>& scratch_bytes,
                       const StreamPlan& streams = {});

}  // namespace tic
