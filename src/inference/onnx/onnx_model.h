#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/tensor.h"

// What an ONNX file holds, as plain values. Its input and outputs are float32.
namespace tic {

// Old enough for the runtimes that Linux distributions and phones come with.
constexpr int kOnnxOpset = 13;

using OnnxAttribute = std::variant<int64_t, float, std::vector<int64_t>>;
using OnnxAttributes = std::map<std::string, OnnxAttribute>;

struct OnnxNode {
  std::string op;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  OnnxAttributes attributes;
};

// An input or an output, for a batch of any size.
struct OnnxPort {
  std::string name;
  Shape example_shape;
};

struct OnnxModel {
  std::string name;
  OnnxPort input;
  std::vector<OnnxPort> outputs;
  std::vector<OnnxNode> nodes;  // In an order in which they can run.
  NamedTensors constants;
  std::map<std::string, std::string> metadata;
};

}  // namespace tic
