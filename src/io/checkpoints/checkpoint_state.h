#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/files.h"

// The text file named `checkpoint`, which lists a folder's checkpoints.
namespace tic {

constexpr std::string_view kStateFile = "checkpoint";

// Prefixes, usable as they are. They need not exist, and may lie outside the folder.
struct CheckpointState {
  fs::path latest;
  std::vector<fs::path> all;  // Oldest first.
};

// Nothing, if the folder has no state file. Folders get moved and copied, so a checkpoint in the
// folder wins over a stored absolute path with the same base name.
std::optional<CheckpointState> read_checkpoint_state(const fs::path& folder);

// Checkpoints in the folder are stored by name alone, so that it can be moved.
void write_checkpoint_state(const fs::path& folder, const CheckpointState& state);

// The checkpoints in the folder whose names end in a step, the lowest first. It reads no state
// file.
std::vector<fs::path> numbered_checkpoints(const fs::path& folder);

// The checkpoint that the state file names or, if either is missing, that of the highest step.
std::optional<fs::path> latest_checkpoint(const fs::path& folder);

// The prefix of the existing checkpoint that --checkpoint_path names: a prefix, any one of its
// files, a state file, or a folder. A folder means its latest checkpoint, or its only one.
fs::path find_checkpoint(const fs::path& path);

}  // namespace tic
