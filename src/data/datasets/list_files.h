#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

// Which files are a dataset's lists, and of which splits.
namespace tic {

// By split. A lone list that is not named after one is under the empty name.
using ListFiles = std::map<std::string, fs::path>;

// The names of the lists in a folder, sorted. Files of text and of JSON lines count only if they
// start as lists do, and tables go before them.
std::vector<std::string> lists_in(const fs::path& folder);

// Such as train.csv and val_list.txt.
ListFiles lists_named_after_splits(const fs::path& folder);

// That of a split's folder, such as metadata.csv or val_annotations.txt.
std::optional<fs::path> list_inside(const fs::path& split_folder);

// Whether a folder that is named after a split has a list inside. Any split, if that is empty.
bool has_list_in_split_folder(const fs::path& folder, std::string_view split = "");

// `given` is a list, a folder that has some, or a folder whose splits' folders have.
ListFiles find_lists(const fs::path& given);

}  // namespace tic
