#pragma once

#include <memory>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

// MNIST's layout: for each split, an idx file of grey pictures and one of labels.
namespace tic {

bool holds_idx_files(const fs::path& folder);

// Loads the whole split into memory.
std::unique_ptr<Dataset> open_idx_dataset(const DatasetOptions& options);

}  // namespace tic
