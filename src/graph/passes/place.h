#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/graph.h"

// One network on several devices: `place` the forward pass, differentiate it, and `split` the
// whole.
namespace tic {

// Puts each variable on its device, which is the first unless it is named, and each op with the
// variable that it reads, or else with its first input that depends on a variable.
void place(Graph& graph, const std::map<std::string, int>& device_of_variable);

// A value that is copied from one device to another, once in a run.
struct CrossDeviceEdge {
  int from;
  int to;
  TensorType type;
};

struct SplitGraph {
  std::vector<Graph> parts;  // One for each device.
  std::vector<CrossDeviceEdge> edges;
};

// A value is sent as soon as it is computed, and received only when it is needed, so independent
// branches overlap. Each part keeps the graph's order, so the parts cannot deadlock. A value that
// depends on no variable, such as the preprocessing, is recomputed wherever it is read.
SplitGraph split(const Graph& graph, int devices);

}  // namespace tic
