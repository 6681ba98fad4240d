#pragma once

#include <cstdint>
#include <optional>

#include "data/datasets/dataset.h"
#include "data/datasets/record_index.h"

namespace tic {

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
