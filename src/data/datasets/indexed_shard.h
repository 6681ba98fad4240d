#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/label_index.h"
#include "data/datasets/record_example.h"

namespace tic {

enum class ShardFormat { kTfRecords, kWebDataset };

struct IndexedShard {
  fs::path path;
  fs::path plain_file;             // What the offsets point into: `path`, or its inflated copy.
  std::vector<int64_t> offsets;    // Of each TFRecord's header, or that of each sample's picture.
  std::vector<uint32_t> checks;    // For a WebDataset, the tar_entry_check() of each picture.
  std::vector<LabelIndex> labels;  // For each head. One pass over the shard makes them all.
  std::string damage;              // Why the records stop before the end of the file, if they do.
  bool is_unlabelled = false;      // Whether that is only because no sample has a label.

  int64_t size() const { return std::ssize(offsets); }
  std::string location(int64_t record) const { return RecordLocation{path, record}.text(); }
};

}  // namespace tic
