#pragma once

#include <memory>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

namespace tic {

// A split as it is stored, with nothing held out. Where validation is to be held out of train, both
// names give the whole of train. Counts the examples and checks their labels, and reads no
// pictures.
std::unique_ptr<Dataset> open_stored_split(const DatasetOptions& options);

}  // namespace tic
