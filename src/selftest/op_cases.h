#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "tensor/tensor.h"

namespace tic {

// One op, or a few that a device may fuse, with values for the graph's inputs.
struct OpCase {
  std::string name;
  Graph graph;
  NamedTensors given;
  std::optional<Graph> in_float32{};  // For the judge, if the graph has bfloat16 images.
};

// Cases for every op and every fusion, on odd shapes that the seed decides.
std::vector<OpCase> op_cases(uint64_t seed);

// Those of the ops that take images, with the images in bfloat16. Every given value is one exactly.
std::vector<OpCase> bfloat16_cases(uint64_t seed);

// Convolutions of the shapes that models have, for which libraries choose other algorithms.
std::vector<OpCase> model_sized_cases(DType images = DType::kFloat32);

// Convolutions so large that cuDNN picks the engines of a real run. The reference is too slow for
// them.
std::vector<OpCase> full_sized_cases(DType images = DType::kFloat32);

}  // namespace tic
