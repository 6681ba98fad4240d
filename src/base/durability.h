#pragma once

#include <optional>
#include <string>

#include "base/files.h"

// What it takes for files to survive a crash or a power cut, and what a crash leaves behind.
namespace tic {

// For a file's contents, or a folder's names. Fails if the storage does. It is no error that a file
// system has no such call, or that the path is gone or may not be read.
void sync_to_disk(const fs::path& path);

// Where this thread writes a file before it gives it its name. It is hidden, so that no pattern for
// data or checkpoints matches it.
fs::path partial_path_for(const fs::path& path);

// The name that such a file was to get. Nothing, for any other file.
std::optional<std::string> target_of_partial(const fs::path& file);

// For whoever has just locked a file: its last holder may have removed it since it was opened.
bool is_still_at(const fs::path& path, int descriptor);

// Removes the partial files of `path` whose writers were killed. Those being written stay.
void remove_abandoned_partials(const fs::path& path);

}  // namespace tic
