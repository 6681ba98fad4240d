#pragma once

#include <string>
#include <string_view>

#include "data/datasets/dataset.h"

namespace tic {

// `file` is absolute, or starts from the folder, which is. The result has no dots or doubled
// slashes.
std::string plain_path(const std::string& folder, std::string_view file);

// As a plain_path. Empty if the example has no file.
std::string absolute_file_of(const Dataset& dataset, int64_t index);

}  // namespace tic
