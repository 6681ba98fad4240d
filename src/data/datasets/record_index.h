#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/record_example.h"

// Where each record of a TFRecord file lies, which only reading the whole file can tell.
namespace tic {

// The label of a record that is damaged, or lacks a key.
constexpr int64_t kNoLabel = INT64_MIN;

// A record's length is in its own header.
struct IndexEntry {
  int64_t offset = 0;
  int64_t label = kNoLabel;  // As stored.
};

struct IndexedShard {
  fs::path path;
  fs::path plain_file;  // What the entries point into: `path`, or its inflated copy.
  // The same records under each head's label. One pass over the shard makes them all.
  std::vector<std::vector<IndexEntry>> indexes;
  std::string damage;  // Why the entries stop before the end of the file, if they do.

  const std::vector<IndexEntry>& entries(size_t head = 0) const { return indexes[head]; }
};

enum class OnDamage { kFail, kKeepWhatCameBefore };

// Takes what it can from the user's cache, and reads the other files on several threads, verifying
// every record. A file is damaged if a record cannot be found in it, or if none can be used. Of
// several such files, a failure reports the first.
std::vector<IndexedShard> index_shards(const std::vector<fs::path>& paths, const RecordKeys& keys,
                                       OnDamage on_damage);

}  // namespace tic
