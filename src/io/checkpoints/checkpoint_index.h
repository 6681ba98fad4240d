#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/tensor_type.h"

// A V2 checkpoint's .index file, which says where in the data files each tensor lies.
namespace tic {

// A box within a tensor, stored row-major.
struct TensorPiece {
  Shape start;
  Shape shape;
  int shard = 0;
  int64_t offset = 0;
  uint32_t checksum = 0;
};

struct CheckpointIndex {
  int num_shards = 1;
  std::map<std::string, TensorType> types;
  std::map<std::string, std::vector<TensorPiece>> pieces;  // One each, unless partitioned.
};

// Leaves out tensors of the types that DType lacks. Every piece lies inside its tensor, and a
// tensor's pieces have as many elements as it has.
CheckpointIndex read_checkpoint_index(const fs::path& file);

// The file's contents. No tensor may be partitioned.
std::string serialize_checkpoint_index(const CheckpointIndex& index);

}  // namespace tic
