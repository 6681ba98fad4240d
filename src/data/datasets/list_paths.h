#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/files.h"
#include "data/datasets/file_finder.h"

namespace tic {

// How many of a list's first rows show where its pictures are.
constexpr size_t kFilesLookedFor = 20;

// Where the paths of a list start from.
struct PathStart {
  std::string folder;                      // Empty, or a folder's path and a slash.
  bool is_foreign = false;                 // Whether paths from the root are another computer's.
  std::vector<std::string> other_parts{};  // Folders that are numbered as this one is.
};

struct LocatedPaths {
  PathStart start{};
  bool are_most_found = false;
  std::string rival{};  // Another folder that has those files and is as likely. Usually empty.
};

// Turns the cells of a list, which may come from another computer, into paths on this one.
class ListPaths {
 public:
  explicit ListPaths(const fs::path& list);

  // The list's first cells show which folder the others start from: the list's own, one in it, or
  // the one above. `split` is theirs, if a column gives it.
  LocatedPaths locate(const std::vector<std::string>& first_cells, std::string_view split = {});

  // Absolute, or from the list's folder.
  FoundPath path_of(const std::string& cell, const PathStart& start);

 private:
  FoundPath find_in_any_part(const std::string& path, const PathStart& start);
  std::string local_folder_for(const std::string& foreign, const std::string& start);

  fs::path list_;  // Absolute.
  FileFinder finder_;
  // By the foreign folder and the start.
  std::map<std::pair<std::string, std::string>, std::string> local_folders_;
};

}  // namespace tic
