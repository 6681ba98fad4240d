#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "data/datasets/indexed_shard.h"

// Which shards make up which split, and what Slim knows about its own five sets.
namespace tic {

struct SlimSet {
  std::string_view name;
  std::string_view pattern;
  int num_classes = 0;
  std::optional<RawImageShape> shape;  // If all its pictures have the same.
};

// The one that --dataset_name names.
const SlimSet& find_slim_set(std::string_view name);

// One set's files.
struct RecordFiles {
  std::string name;               // Empty if the files' names do not have one.
  std::string pattern;            // For messages: "pets_<split>_*.tfrecord".
  const SlimSet* slim = nullptr;  // Slim's set of that name, if it has one.
  std::map<std::string, std::vector<fs::path>> shards;  // By split, in order of name.
  ShardFormat format = ShardFormat::kTfRecords;
};

// Both return nothing if no file matches.
std::optional<RecordFiles> find_record_files(const fs::path& folder, const SlimSet& set);
// Takes Slim's names, and failing those anyone's. `split` is the one that is wanted, or a pattern
// with wildcards, which then makes a split of the files that it matches.
std::optional<RecordFiles> detect_record_files(const fs::path& folder, const std::string& split);

// Likewise, for the shards of any format. `list` gives the sorted names of those in a folder.
using ListShards = std::vector<std::string> (*)(const fs::path& folder);
std::optional<RecordFiles> group_into_splits(const fs::path& folder, const std::string& split,
                                             ListShards list);

// The files that --dataset_name means: one of Slim's sets, or the user's own shards if they are
// named as Slim's converters name them. Fails if there are none.
RecordFiles find_named_records(const fs::path& folder, const std::string& name,
                               const std::string& split);

}  // namespace tic
