#pragma once

#include <optional>
#include <string>

#include "base/fs.h"

// Syncing to disk, and the temporary (partial) files of atomic writes.
namespace tic {

// For a file's contents, or a folder's names. Fails if the storage does. It is no error that a file
// system has no such call, or that the path is gone or may not be read.
void sync_to_disk(const fs::path& path);

// The temporary path that this thread writes before the rename. It is hidden, so that no pattern
// for data or checkpoints matches it.
fs::path partial_path_for(const fs::path& path);

// The final name of a partial file, or nullopt for any other file.
std::optional<std::string> target_of_partial(const fs::path& file);

// Whether `path` still names the open file. The lock's previous holder may have removed it.
bool is_still_at(const fs::path& path, int descriptor);

// Removes the partial files of `path` whose writers were killed. Those being written stay.
void remove_abandoned_partials(const fs::path& path);

}  // namespace tic
