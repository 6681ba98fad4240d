#pragma once

#include <optional>
#include <vector>

#include "base/files.h"

namespace tic {

// Checkpoints' prefixes.
struct ResumePoint {
  fs::path checkpoint;
  std::vector<fs::path> damaged;  // The newer ones that were passed over.
};

// The latest checkpoint whose every tensor has the right checksum and is finite. Warns of those
// that are not. Nothing if the folder has no checkpoints, and fails if all of them are damaged.
// A file that the system cannot read is not taken for a damaged one: that fails too.
std::optional<ResumePoint> find_resume_point(const fs::path& train_dir);

}  // namespace tic
