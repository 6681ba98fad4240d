#pragma once

#include <string_view>

#include "graph/graph.h"

// The two ends of a value's way between the devices of a clone. No device has kernels for them:
// whoever runs the program stops there, and carries the value over.
namespace tic {

// (x) -> nothing.
struct Send {
  static constexpr std::string_view kName = "Send";
  int crossing = 0;

  Types infer(const Types& /*in*/) const { return {}; }
};

// () -> the x of the Send with the same crossing.
struct Receive {
  static constexpr std::string_view kName = "Receive";
  int crossing = 0;
  TensorType type;

  Types infer(const Types& /*in*/) const { return {type}; }
};

inline bool is_transfer(const Op& op) {
  return op.as<Send>() != nullptr || op.as<Receive>() != nullptr;
}

}  // namespace tic
