#pragma once

#include "base/files.h"
#include "io/checkpoints/stored_tensors.h"

// TensorFlow's V2 checkpoints: an index, and data files of bare values.
namespace tic {

// Plain, sharded or partitioned. Opening reads only the index.
StoredTensors open_v2_checkpoint(const fs::path& prefix);

// The tensors are on the host. The index appears last, so a checkpoint that exists is whole.
void write_checkpoint(const fs::path& prefix, const NamedTensors& tensors);

}  // namespace tic
