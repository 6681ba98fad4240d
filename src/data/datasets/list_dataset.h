#pragma once

#include <memory>
#include <string_view>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

// Loose pictures that files list, with their labels.
namespace tic {

// By its extension.
bool is_named_as_a_list(std::string_view file);

// --dataset_dir is a list, or a folder in which find_lists finds some.
std::unique_ptr<Dataset> open_list_dataset(const DatasetOptions& given);

}  // namespace tic
