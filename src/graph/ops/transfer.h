#pragma once

#include <string_view>

#include "graph/graph.h"

// TensorFlow's Send and Recv: the ends of an edge between two devices of a clone. No device has
// kernels for them: the program's caller pauses there, and copies the value.
namespace tic {

// (x) -> nothing.
struct Send {
  static constexpr std::string_view kName = "Send";
  int edge = 0;

  Types infer(const Types& /*in*/) const { return {}; }
};

// () -> the x of the Send with the same edge.
struct Receive {
  static constexpr std::string_view kName = "Receive";
  int edge = 0;
  TensorType type;

  Types infer(const Types& /*in*/) const { return {type}; }
};

inline bool is_transfer(const Op& op) {
  return op.as<Send>() != nullptr || op.as<Receive>() != nullptr;
}

}  // namespace tic
