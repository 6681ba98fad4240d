#pragma once

#include <vector>

#include "base/files.h"

namespace tic {

// Writes the plain files of a tar or zip archive into a folder, through libarchive. A hard link to
// one of them becomes a copy, and other links and devices are left out. It refuses a name that
// leads outside the folder, and an archive that grows to more than 100 times its size plus 64 MiB.
// After a failure, the caller removes the folder. Returns the names of what was left out.
std::vector<fs::path> unpack(const fs::path& archive_file, const fs::path& folder);

}  // namespace tic
