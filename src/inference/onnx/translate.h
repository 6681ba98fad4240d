#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "inference/onnx/onnx_model.h"

namespace tic {

struct OutputName {
  std::string in_graph;
  std::string in_onnx;
};

// From an inference graph to ONNX's ops and layouts, with batch norms folded. The input is what the
// graph's preprocessing gives, as [batch, channels, height, width]. The name and the metadata are
// left empty.
OnnxModel translate_to_onnx(const Graph& graph, NamedTensors variables,
                            const std::vector<OutputName>& outputs);

}  // namespace tic
