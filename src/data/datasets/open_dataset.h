#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

namespace tic {

// A split as it is stored, with nothing held out. Where validation is to be held out of train, both
// names give the whole of train. Counts the examples and checks their labels, and reads no
// pictures.
std::unique_ptr<Dataset> open_stored_split(const DatasetOptions& options);

// Likewise, but train and validation are the two parts of a new hold-out, if there is to be one.
std::unique_ptr<Dataset> open_dataset(const DatasetOptions& options);

}  // namespace tic
