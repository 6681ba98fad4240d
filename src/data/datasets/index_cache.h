#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/record_index.h"

// Shards' indexes, kept between runs. The cache only saves time, so its errors are ignored.
namespace tic {

struct CacheSlot {
  fs::path file;    // One for each shard. Empty if there is no cache folder.
  std::string key;  // Changes when the shard does, or the keys.
};

// Call before reading the shard, so that a change made meanwhile is noticed next time.
CacheSlot cache_slot_for(const InputFile& shard, const RecordKeys& keys = {});

// Nothing if it is absent, stale or damaged.
std::optional<std::vector<IndexEntry>> load_cached_index(const CacheSlot& slot);
void save_cached_index(const CacheSlot& slot, const std::vector<IndexEntry>& entries);

}  // namespace tic
