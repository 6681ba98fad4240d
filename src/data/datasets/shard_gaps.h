#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// A message for each way in which the numbers in one split's names fail to make a whole set.
std::vector<std::string> find_shard_gaps(const std::vector<fs::path>& shards);

}  // namespace tic
