#pragma once

#include <vector>

#include "base/files.h"

// A checkpoint is named by a prefix, such as train_dir/model.ckpt-1000. Its files are:
//   V2           <prefix>.index, and <prefix>.data-00000-of-00001 and so on
//   V1           <prefix> itself, or <prefix>-00000-of-00003 and so on
//   safetensors  <prefix> itself, and if that is an index, the shards that it names
// TensorFlow adds <prefix>.meta, which is never read.
namespace tic {

fs::path index_file(const fs::path& prefix);
fs::path data_file(const fs::path& prefix, int shard, int num_shards);

// Every shard that a V1 checkpoint should have, inferred from those present. Empty if none is.
std::vector<fs::path> v1_files(const fs::path& prefix);

// The prefix, given any one of a checkpoint's files, or TensorFlow's pattern for V1's shards. Any
// other path is returned as it is.
fs::path prefix_of(const fs::path& file);

// The prefixes of the checkpoints in a folder, by name.
std::vector<fs::path> checkpoints_in(const fs::path& folder);

// Checks file names only. For V2 that is the index, which is written last and removed first.
bool checkpoint_exists(const fs::path& prefix);

// Fails unless it exists, and says what is there instead.
void require_checkpoint(const fs::path& prefix);

// Only V2, as only that is written here. Files that are already gone are no error.
void remove_checkpoint(const fs::path& prefix);

}  // namespace tic
