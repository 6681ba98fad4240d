#pragma once

#include <memory>

#include "data/datasets/open_dataset.h"
#include "data/datasets/record_layouts.h"

namespace tic {

// Keeps no file open, so the number of shards is not bound by the limit on open files.
std::unique_ptr<Dataset> open_record_dataset(const DatasetOptions& options,
                                             const RecordFiles& files);

}  // namespace tic
