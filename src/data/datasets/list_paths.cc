#include "data/datasets/list_paths.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/folder_names.h"

namespace tic {
namespace {

// C:/photos/cat.jpg, or //server/photos/cat.jpg.
bool is_of_windows(const std::string& path) {
  const bool has_drive = path.size() > 2 &&
                         std::isalpha(static_cast<unsigned char>(path[0])) != 0 &&
                         path.compare(1, 2, ":/") == 0;
  return has_drive || path.starts_with("//");
}

// train.csv is likelier to list train_images/ than test_images/, which may have the same names. So
// is labels.csv, as it is training pictures that have labels.
std::vector<std::string> likeliest_first(std::vector<std::string> folders, const fs::path& list) {
  const std::string stem = to_lower(list.stem().string());
  const std::string_view named = split_in_name(stem).split;
  const auto likelihood = [&](const std::string& folder) {
    const std::string_view split = split_in_name(folder).split;
    const auto shared_letters = std::ranges::mismatch(stem, to_lower(folder)).in1 - stem.begin();
    return std::tuple(split == (named.empty() ? "train" : named), split.empty(), shared_letters,
                      is_container_name(folder));
  };
  std::ranges::stable_sort(folders, std::greater(), likelihood);
  return folders;
}

std::vector<std::string> possible_starts(const fs::path& list) {
  std::vector<std::string> starts;
  for (const std::string& folder : likeliest_first(list_folder(list.parent_path()).folders, list)) {
    starts.push_back(folder + '/');
    if (split_in_name(folder).split.empty() && !is_container_name(folder)) continue;
    for (const std::string& inner :
         likeliest_first(list_folder(list.parent_path() / folder).folders, list)) {
      if (inner == folder || is_container_name(inner))
        starts.push_back(fmt::format("{}/{}/", folder, inner));
    }
  }
  starts.emplace_back("../");
  return starts;
}

}  // namespace

ListPaths::ListPaths(const fs::path& list)
    : list_(fs::absolute(list)), finder_(list_.parent_path()) {}

bool ListPaths::locate(const std::vector<std::string>& first_cells) {
  const auto files_from = [&](const std::string& start, bool is_foreign) {
    start_ = start;
    is_foreign_ = is_foreign;
    local_folders_.clear();
    return std::ranges::count_if(first_cells,
                                 [&](const std::string& cell) { return exists(cell); });
  };
  // Class folders often share a few names, such as 1.jpg, so one match says little.
  const auto are_most = [&](int64_t files) { return 2 * files > std::ssize(first_cells); };
  if (const int64_t files = files_from("", /*is_foreign=*/false); files > 0) return are_most(files);
  if (are_most(files_from("", /*is_foreign=*/true))) return true;
  for (const std::string& start : possible_starts(list_)) {
    if (are_most(files_from(start, /*is_foreign=*/true))) return true;
  }
  files_from("", /*is_foreign=*/false);
  return false;
}

FoundPath ListPaths::path_of(const std::string& cell) {
  std::string path = expand_home(cell);
  std::ranges::replace(path, '\\', '/');
  if (is_of_windows(path) || (is_foreign_ && path.starts_with('/'))) {
    const size_t name = path.rfind('/') + 1;
    return finder_.find_file(local_folder_for(path.substr(0, name)) + path.substr(name));
  }
  if (path.starts_with("./")) path.erase(0, 2);
  return finder_.find_file(path.starts_with('/') ? path : start_ + path);
}

// The pictures were copied with the list, so this is the path's longest suffix that exists beside
// it.
std::string ListPaths::local_folder_for(const std::string& foreign) {
  const auto [known, is_new] = local_folders_.try_emplace(foreign, start_);
  if (!is_new) return known->second;
  if (foreign.starts_with("//") && is_folder(foreign)) return known->second = foreign;
  for (size_t slash = foreign.find('/'); slash + 1 < foreign.size();
       slash = foreign.find('/', slash + 1)) {
    const std::string end = start_ + foreign.substr(slash + 1);
    if (end.starts_with('/')) continue;
    if (const auto local = finder_.find_folder(end)) return known->second = *local;
  }
  return known->second;
}

}  // namespace tic
