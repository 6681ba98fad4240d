#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/file_finder.h"

namespace tic {

// Turns the cells of a list, which may come from another computer, into paths on this one.
class ListPaths {
 public:
  explicit ListPaths(const fs::path& list);

  // The list's first cells show which folder the others start from: the list's own, one in it, or
  // the one above. Returns whether most of them are files. `split` is theirs, if a column gives it.
  bool locate(const std::vector<std::string>& first_cells, std::string_view split = {});
  const std::string& start() const { return start_; }
  // Another folder that has those files and is as likely. Usually empty.
  const std::string& rival_start() const { return rival_start_; }

  // Absolute, or from the list's folder.
  FoundPath path_of(const std::string& cell);
  bool exists(const std::string& cell) { return path_of(cell).exists; }

 private:
  FoundPath find_in_any_part(const std::string& path);
  std::string local_folder_for(const std::string& foreign);

  fs::path list_;  // Absolute.
  FileFinder finder_;
  std::string start_;                     // Empty, or a folder's path and a slash.
  std::vector<std::string> other_parts_;  // Folders that are numbered as the start is.
  std::string rival_start_;
  bool is_foreign_ = false;  // Whether paths from the root are another computer's.
  std::map<std::string, std::string> local_folders_;
};

}  // namespace tic
