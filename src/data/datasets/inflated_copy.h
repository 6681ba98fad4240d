#pragma once

#include "base/files.h"

namespace tic {

// A plain TFRecord file with the records of a compressed one, which could be read only in order.
// It is made once, in the user's cache, or among the temporary files if that cannot be written.
// Copies of the shard's earlier versions are removed.
fs::path inflated_copy(const InputFile& shard);

}  // namespace tic
