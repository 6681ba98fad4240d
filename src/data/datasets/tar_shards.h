#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/record_layouts.h"

// Which tar archives are WebDataset shards.
namespace tic {

// The shards in the folder or in its data/, whose splits are found as those of TFRecords are, or
// the one shard that `path` is. Nothing for archives of bare pictures, and nothing beside a
// dataset of loose pictures.
std::optional<RecordFiles> detect_tar_shards(const fs::path& path, const std::string& split);

// Whether `convert` is to read the archive in place, since unpacking it would lose its labels.
bool is_labelled_tar_shard(const fs::path& file, const std::string& label_key);

// The shards that timm's _info.json lists for the split, and that are not there.
std::vector<std::string> missing_listed_shards(const std::vector<fs::path>& shards);

}  // namespace tic
