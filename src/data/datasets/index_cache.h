#pragma once

#include <string>

#include "base/files.h"
#include "data/datasets/indexed_shard.h"

// Shards' indexes, kept between runs. The cache only saves time, so its errors are ignored.
namespace tic {

struct CacheSlot {
  fs::path file;    // One for each shard. Empty if there is no cache folder.
  std::string key;  // Changes when the shard does, or the keys.
};

// Call before reading the shard, so that a change made meanwhile is noticed next time.
CacheSlot cache_slot_for(const InputFile& shard, const RecordKeys& keys = {});

// A slot holds the shard's offsets and one head's labels. Loading gives false, and may have changed
// the shard, if the slot is absent, stale or damaged.
bool load_cached_index(const CacheSlot& slot, size_t head, IndexedShard& shard);
void save_cached_index(const CacheSlot& slot, size_t head, const IndexedShard& shard);

}  // namespace tic
