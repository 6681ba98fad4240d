#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/graph.h"

// One network on several devices: `place` the forward pass, differentiate it, and `split` the
// whole.
namespace tic {

// Puts each variable on its device, which is the first unless it is named, and each op with the
// variable that it reads, or else with its first input that stems from one.
void place(Graph& graph, const std::map<std::string, int>& device_of_variable);

// A value that goes from one device to another, once in a run.
struct Crossing {
  int from;
  int to;
  TensorType type;
};

struct SplitGraph {
  std::vector<Graph> parts;  // One for each device.
  std::vector<Crossing> crossings;
};

// A value is sent as soon as it is made, and received only when it is needed, so independent
// branches run side by side. Each part keeps the graph's order, so none can wait for another in a
// circle. What stems from no variable, such as the preprocessing, is made again wherever it is
// read.
SplitGraph split(const Graph& graph, int devices);

}  // namespace tic
