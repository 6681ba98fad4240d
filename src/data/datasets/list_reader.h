#pragma once

#include "data/datasets/dataset_options.h"
#include "data/datasets/file_list.h"

namespace tic {

// Warns of rows that name no picture, and leaves them out. Fails if the first pictures are all
// missing. Errors give the line.
FileList read_file_list(const fs::path& file, const DatasetOptions& options);

}  // namespace tic
