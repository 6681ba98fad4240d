#include "data/datasets/list_paths.h"

#include <algorithm>
#include <cctype>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"

namespace tic {
namespace {

// C:/photos/cat.jpg, or //server/photos/cat.jpg.
bool is_of_windows(const std::string& path) {
  const bool has_drive = path.size() > 2 &&
                         std::isalpha(static_cast<unsigned char>(path[0])) != 0 &&
                         path.compare(1, 2, ":/") == 0;
  return has_drive || path.starts_with("//");
}

// train.csv is likelier to list train_images/ than test_images/, which may have the same names.
std::vector<std::string> likeliest_first(std::vector<std::string> folders, const fs::path& list) {
  const std::string stem = to_lower(list.stem().string());
  const auto shared_letters = [&](const std::string& folder) {
    return std::ranges::mismatch(stem, to_lower(folder)).in1 - stem.begin();
  };
  std::ranges::stable_sort(folders, std::greater(), shared_letters);
  return folders;
}

}  // namespace

ListPaths::ListPaths(const fs::path& list, const std::vector<std::string>& first_cells)
    : list_folder_(fs::absolute(list).parent_path()) {
  const auto is_there = [&](const std::string& cell) { return exists(cell); };
  if (std::ranges::any_of(first_cells, is_there)) return;
  for (const std::string& folder : likeliest_first(list_folder(list_folder_).folders, list)) {
    start_ = folder + "/";
    local_folders_.clear();
    // Class folders often share a few names, such as 1.jpg, so one match says little.
    if (2 * std::ranges::count_if(first_cells, is_there) <= std::ssize(first_cells)) continue;
    log_info("The pictures of {} are taken from {}", list.string(), start_);
    return;
  }
  start_.clear();
  local_folders_.clear();
}

std::string ListPaths::path_of(const std::string& cell) {
  std::string path = expand_home(cell);
  std::ranges::replace(path, '\\', '/');
  if (is_of_windows(path)) {
    const size_t name = path.rfind('/') + 1;
    return local_folder_for(path.substr(0, name)) + path.substr(name);
  }
  if (path.starts_with("./")) path.erase(0, 2);
  return path.starts_with('/') ? path : start_ + path;
}

bool ListPaths::exists(const std::string& cell) { return is_file(list_folder_ / path_of(cell)); }

// The pictures were copied with the list, so this is the path's longest suffix that exists beside
// it.
std::string ListPaths::local_folder_for(const std::string& foreign) {
  const auto [known, is_new] = local_folders_.try_emplace(foreign, start_);
  if (!is_new) return known->second;
  if (foreign.starts_with('/') && is_folder(foreign)) return known->second = foreign;
  for (size_t slash = foreign.find('/'); slash + 1 < foreign.size();
       slash = foreign.find('/', slash + 1)) {
    const std::string end = start_ + foreign.substr(slash + 1);
    if (!end.starts_with('/') && is_folder(list_folder_ / end)) return known->second = end;
  }
  return known->second;
}

}  // namespace tic
