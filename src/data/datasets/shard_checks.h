#pragma once

#include <string>
#include <vector>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/record_index.h"
#include "data/datasets/record_layouts.h"

// Whether a split's shards are all there, and whole.
namespace tic {

OnDamage on_damage_for(const DatasetOptions& options);

// Fails if their numbers, or a list of them, show that some are missing.
void check_series(const DatasetOptions& options, const std::vector<fs::path>& shards,
                  const std::string& split);

// Returns those that are empty or damaged. Fails if no example is left, or if an empty shard means
// that some were lost.
std::vector<BadFile> drop_empty_shards(const DatasetOptions& options, const RecordFiles& files,
                                       const std::string& split, std::vector<IndexedShard>& shards);

}  // namespace tic
