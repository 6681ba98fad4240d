#pragma once

#include <optional>
#include <string>

#include "base/tensor.h"
#include "graph/graph.h"

namespace tic {

// One op, or a few that a device may fuse, with values for the graph's inputs.
struct OpCase {
  std::string name;
  Graph graph;
  NamedTensors given;
  std::optional<Graph> in_float32{};  // For the baseline, if the graph has bfloat16 images.
};

}  // namespace tic
