#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"

namespace tic {

// Turns the cells of a list, which may come from Windows, into paths on this machine.
class ListPaths {
 public:
  // The list's first cells show which folder the others start from: the list's own, or one in it.
  ListPaths(const fs::path& list, const std::vector<std::string>& first_cells);

  // Absolute, or from the list's folder. The file may not exist.
  std::string path_of(const std::string& cell);
  bool exists(const std::string& cell);

 private:
  std::string local_folder_for(const std::string& foreign);

  fs::path list_folder_;
  std::string start_;  // Empty, or a folder's name and a slash.
  std::map<std::string, std::string> local_folders_;
};

}  // namespace tic
