#pragma once

#include "base/files.h"

namespace tic {

// The prefix of the checkpoint in an archive, at any depth. It is unpacked once, into the cache.
fs::path checkpoint_in_archive(const fs::path& archive);

}  // namespace tic
