#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"

// Tests and listings of files and folders. Links are followed.
namespace tic {

// False also for a path that is forbidden or malformed. Both throw only on a transient I/O error.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);

// In no particular order, and without the hidden ones.
using VisitFolderEntry = std::function<void(std::string name, const fs::directory_entry& entry)>;
void for_each_entry(const fs::path& folder, const VisitFolderEntry& visit);

// Names in bytewise order, without the hidden ones.
struct FolderContents {
  std::vector<std::string> files;  // Whatever is not a folder, broken links included.
  std::vector<std::string> folders;
};

FolderContents list_folder(const fs::path& folder);

// For messages: "nothing", or "daisy/, roses/, LICENSE.txt", cut after the first few.
std::string describe_contents(const fs::path& folder);

// For messages: "a, b, c", or the first few and "and 1,014 more".
std::string list_briefly(const std::vector<std::string>& names);

}  // namespace tic
