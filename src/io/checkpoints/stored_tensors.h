#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/files.h"
#include "base/tensor.h"

namespace tic {

using StoredTypes = std::map<std::string, TensorType>;

// What the reader of each format of checkpoint gives.
struct StoredTensors {
  StoredTypes types;  // Without the tensors of types that DType lacks, such as strings.
  // Takes one of those names, and gives a tensor on the host. Thread-safe.
  std::function<Tensor(const std::string& name)> read;
};

// TensorFlow's V1 checkpoints, such as Slim's downloads of 2016: tables with the values inside.
// Plain, sharded or partitioned. Opening reads and checks every value, and keeps them in memory.
StoredTensors open_v1_checkpoint(const fs::path& prefix);

// Hugging Face's safetensors: the length of a JSON header, that header, and raw values. Names and
// layouts are the file's own. 16-bit floats are widened to float32.
StoredTensors open_safetensors(const fs::path& path);

}  // namespace tic
