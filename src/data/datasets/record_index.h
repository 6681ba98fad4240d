#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/indexed_shard.h"
#include "data/datasets/record_example.h"
#include "io/archives/tar_index.h"

// Where each record of a shard lies, which only reading through the file can tell. A record is a
// TFRecord, or a sample of a WebDataset.
namespace tic {

// Tells whether an offset still leads to the file that was indexed.
uint32_t tar_entry_check(const TarEntry& entry);

enum class OnDamage { kFail, kKeepWhatCameBefore };

// Takes what it can from the user's cache, and reads the other files on several threads, verifying
// every record. A file is damaged if a record cannot be found in it, or if none can be used. Of
// several such files, a failure reports the first.
std::vector<IndexedShard> index_shards(const std::vector<fs::path>& paths, ShardFormat format,
                                       const RecordKeys& keys, OnDamage on_damage);

}  // namespace tic
