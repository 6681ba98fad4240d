#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "base/folders.h"

namespace tic {

struct FoundPath {
  std::string path;  // As the disk spells it, or as it was given if there is no such file.
  bool exists = false;
  std::string rival;  // Another file that fits as well, if none has the exact name.
};

// Finds files whose names a list gives in another case, with accents stored otherwise, or with no
// extension. It lists each folder once, which is quicker than asking for each file.
class FileFinder {
 public:
  explicit FileFinder(fs::path top) : top_(std::move(top)) {}

  // Paths are absolute or from the top, and so are the results.
  FoundPath find_file(const std::string& path);
  // The path is empty, or ends in a slash.
  std::optional<std::string> find_folder(const std::string& path);

 private:
  struct Folder {
    std::string path;
    FolderContents contents;
    // Indexes by folded name, made when a name is first missed. Pictures also go by their stems.
    std::unordered_multimap<std::string, size_t> files_by_key;
    std::unordered_multimap<std::string, size_t> folders_by_key;
  };

  Folder* folder_at(const std::string& path);  // Null if there is none.
  std::optional<std::string> respelled_folder(const std::string& path);

  fs::path top_;
  std::unordered_map<std::string, std::optional<Folder>> folders_;
};

}  // namespace tic
