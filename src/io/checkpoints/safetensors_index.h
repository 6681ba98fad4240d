#pragma once

#include <optional>
#include <set>
#include <string>

#include "io/checkpoints/stored_tensors.h"

// Sharded safetensors: model.safetensors.index.json says which of the files beside it, such as
// model-00001-of-00003.safetensors, holds each tensor.
namespace tic {

bool is_safetensors_index(const fs::path& file);  // By its name.

// The index that a file belongs to, if it is named as one of several shards. It may not exist.
std::optional<fs::path> index_of_shard(const fs::path& file);

// The names of an index's files, none of which leads out of its folder.
std::set<std::string> shards_in(const fs::path& index);

StoredTensors open_sharded_safetensors(const fs::path& index);

}  // namespace tic
