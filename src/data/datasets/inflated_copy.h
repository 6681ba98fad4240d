#pragma once

#include "base/files.h"

namespace tic {

// A plain TFRecord file with the records of a compressed one, which could be read only in order.
// It is made once, in the user's cache, or among the temporary files if that cannot be written.
// It takes the place of any copy of what the shard held before.
fs::path inflated_copy(const InputFile& shard);

}  // namespace tic
