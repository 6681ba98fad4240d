#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "graph/graph.h"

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

// Plans for running the nodes one after another, in order. Values whose lifetimes do not overlap
// share memory. Inputs are never overwritten, and outputs last until the next run.
MemoryPlan plan_memory(const Graph& graph, const std::vector<size_t>& scratch_bytes);

}  // namespace tic
