#pragma once

#include "base/files.h"
#include "io/checkpoints/stored_tensors.h"

// TensorFlow's V1 checkpoints, such as Slim's downloads of 2016: tables with the values inside.
namespace tic {

// Plain, sharded or partitioned. Opening reads and checks every value, and keeps them in memory.
StoredTensors open_v1_checkpoint(const fs::path& prefix);

}  // namespace tic
