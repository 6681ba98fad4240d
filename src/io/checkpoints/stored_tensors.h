#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/tensor.h"

namespace tic {

using StoredTypes = std::map<std::string, TensorType>;

// What the reader of each format of checkpoint gives.
struct StoredTensors {
  StoredTypes types;  // Without the tensors of types that DType lacks, such as strings.
  // Takes one of those names, and gives a tensor on the host. Thread-safe.
  std::function<Tensor(const std::string& name)> read;
};

}  // namespace tic
