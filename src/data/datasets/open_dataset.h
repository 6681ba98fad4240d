#pragma once

#include <memory>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

namespace tic {

// A stored split, but train and validation are the two parts of a new hold-out, if one is needed.
std::unique_ptr<Dataset> open_dataset(const DatasetOptions& options);

}  // namespace tic
