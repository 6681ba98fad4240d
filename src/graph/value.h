#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/tensor_type.h"

namespace tic {

class Graph;

// One output of one node.
struct Port {
  int node = -1;
  int output = 0;

  auto operator<=>(const Port&) const = default;
};

// A handle to a port, valid while its graph stays where it is. The default handle is no value.
struct Value {
  Graph* graph = nullptr;
  Port port;

  explicit operator bool() const { return graph != nullptr; }
  TensorType type() const;
  Shape shape() const { return type().shape; }
  int64_t depth() const { return shape().back(); }
};

using Values = std::vector<Value>;

}  // namespace tic
