#pragma once

#include <memory>
#include <optional>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/record_layouts.h"

// TFRecords with the Object Detection API's keys.
namespace tic {

// Those of --train_records and --eval_records, or else those in the folder, if it has any.
std::optional<RecordFiles> find_box_records(const DatasetOptions& options);

// The files that a list of patterns matches, from the folder. Empty if any matches none.
std::vector<fs::path> records_matching(const std::string& patterns, const fs::path& folder);

std::vector<std::string> label_maps_in(const fs::path& folder);

// Whether the shard's first record has objects, and no class for the whole picture.
bool has_only_boxes(const fs::path& shard);

std::unique_ptr<Dataset> open_box_records(const RecordFiles& files, const DatasetOptions& options);

}  // namespace tic
