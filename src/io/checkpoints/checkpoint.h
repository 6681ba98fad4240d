#pragma once

#include <string>
#include <utility>

#include "base/files.h"
#include "io/checkpoints/checkpoint_files.h"
#include "io/checkpoints/checkpoint_v2.h"
#include "io/checkpoints/stored_tensors.h"

namespace tic {

// The tensors of a checkpoint in any format. Thread-safe.
class CheckpointReader {
 public:
  // TensorFlow's V1 or V2, or a safetensors file. The data files of V2 may be missing until read()
  // is called.
  explicit CheckpointReader(const fs::path& prefix);

  // For tensors that are made from those at `prefix`.
  CheckpointReader(fs::path prefix, StoredTensors tensors)
      : prefix_(std::move(prefix)), tensors_(std::move(tensors)) {}

  const fs::path& prefix() const { return prefix_; }

  // Without the tensors of types that DType lacks, such as strings.
  const StoredTypes& types() const { return tensors_.types; }

  // Onto the host, verifying the checksum where there is one. Do not write to the result.
  Tensor read(const std::string& name) const;

 private:
  fs::path prefix_;
  StoredTensors tensors_;
};

}  // namespace tic
