#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/convert/collection.h"

namespace tic {

struct ShardOptions {
  fs::path folder;
  std::vector<std::string> files;
  PictureOptions pictures;
  uint64_t seed = 0;
  int threads = 1;
  int64_t max_bad_examples = 0;
  std::function<void()> after_each;  // May throw, to stop.
};

// Shuffles the split, and shares it evenly among the files. Their bytes depend on the seed, and not
// on the threads. Bad examples are named and left out. Returns their count.
int64_t write_shards(const Collection& collection, const Split& split, const ShardOptions& options);

}  // namespace tic
