#pragma once

#include <cstdint>
#include <optional>

#include "data/datasets/dataset.h"
#include "data/datasets/record_index.h"

namespace tic {

// The records of several shards, counted through.
class ShardedRecords {
 public:
  explicit ShardedRecords(std::vector<IndexedShard> shards);

  int64_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  std::vector<int64_t> shard_sizes() const;
  // An example's shard, and its number there.
  std::pair<const IndexedShard*, int64_t> find(int64_t index) const;

 private:
  std::vector<IndexedShard> shards_;
  std::vector<int64_t> ends_;  // How many examples lie in each shard and those before it.
};

// How to take a record's contents.
struct RecordOptions {
  ShardFormat format = ShardFormat::kTfRecords;
  RecordKeys keys;
  std::optional<RawImageShape> usual_shape;
  bool exif_rotation = false;
};

// The example with no targets, which the index has. Throws BadExample if any head finds it bad, and
// fails if the record is no longer the one that was indexed.
EncodedExample read_indexed_record(const IndexedShard& shard, int64_t record,
                                   const RecordOptions& options);

}  // namespace tic
