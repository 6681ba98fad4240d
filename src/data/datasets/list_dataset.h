#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/open_dataset.h"

// Loose pictures that CSV files list, with their labels.
namespace tic {

// By its extension.
bool is_named_as_a_list(std::string_view file);

// The names of the lists in a folder, sorted.
std::vector<std::string> lists_in(const fs::path& folder);

// --dataset_dir is a list, or a folder that has some.
std::unique_ptr<Dataset> open_list_dataset(const DatasetOptions& given);

}  // namespace tic
