#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

// Which files are shards, and what their names say.
namespace tic {

// The names of the shards in a folder, sorted. A file counts if it is named as shards are, so that
// a damaged one is not passed over, or if it starts with a record. Of a shard and its compressed
// twin, only the plain one does.
std::vector<std::string> list_shards(const fs::path& folder);

// Compressed or not.
bool is_named_as_tar(std::string_view name);

struct ShardName {
  std::string set;      // Empty if the name has none.
  std::string pattern;  // That of all the set's files: "pets_<split>_*.tfrecord".
  std::string split;
};

// As Slim's converters name their files, with a split of any name.
std::optional<ShardName> parse_slim_name(const std::string& file);

// Any name in which one word is a usual split: "pets-Training.03.tfrec".
std::optional<ShardName> parse_free_name(const std::string& file);

// What lies between the set's name and the numbers or extension: "extra" of "pets-extra_3.tfrec".
// Empty if the file is not named after that set.
std::string words_after(const std::string& set, const std::string& file);

}  // namespace tic
