#pragma once

#include <memory>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/record_layouts.h"

namespace tic {

// Keeps no file open, so the number of shards is not bound by the limit on open files.
std::unique_ptr<Dataset> open_record_dataset(const DatasetOptions& options,
                                             const RecordFiles& files);

// The TFRecords that --dataset_name means, in a folder that exists.
std::unique_ptr<Dataset> open_named_records(const DatasetOptions& options);

// Null unless --dataset_dir is a WebDataset shard, or a folder of them.
std::unique_ptr<Dataset> open_tar_shards(const DatasetOptions& options);

}  // namespace tic
