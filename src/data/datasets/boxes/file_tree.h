#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace tic {

// The files below a dataset's folder, as paths that start from it, in a fixed order.
struct FileTree {
  fs::path top;
  std::vector<fs::path> files;

  std::vector<fs::path> with_ending(std::string_view ending) const;  // In any letter case.
  std::vector<fs::path> pictures() const;
};

enum class Search {
  kEverywhere,
  // Only in folders with names such as images, labels or train, so that a folder for each of a
  // thousand classes costs nothing.
  kUsualFolders
};
FileTree find_files_below(const fs::path& top, Search search);

// "train", "validation" or "test", if a word of the name says so, as in val2017. Else empty.
std::string split_named_in(const std::string& name);
// That of the innermost of its folders that is named after one.
std::string split_of_path(const fs::path& relative);

}  // namespace tic
