#pragma once

#include <map>
#include <vector>

#include "graph/graph.h"

namespace tic {

// Builds a new graph from an old one, node by node and in order.
class Rewriter {
 public:
  explicit Rewriter(const Graph& old) : old_(old) {}

  void copy(int old_node);

  // Adds a node that reads the new values of `old_inputs`. Its outputs replace `old_outputs`.
  void replace(const std::vector<Port>& old_outputs, Op op, const std::vector<Port>& old_inputs);

  // For a pass that adds nodes of its own.
  Value new_value(Port old) const { return mapped_.at(old); }
  void replace(Port old, Value next);

  // Carries over the outputs and assignments.
  Graph finish() &&;

 private:
  const Graph& old_;
  Graph new_;
  std::map<Port, Value> mapped_;
};

}  // namespace tic
