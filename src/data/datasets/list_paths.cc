#include "data/datasets/list_paths.h"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>

#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/folder_names.h"

namespace tic {
namespace {

constexpr std::string_view kAbove = "../";
constexpr size_t kMaxParts = 64;  // Each picture is looked for in all of them.

// C:/photos/cat.jpg, or //server/photos/cat.jpg.
bool is_of_windows(const std::string& path) {
  const bool has_drive = path.size() > 2 &&
                         std::isalpha(static_cast<unsigned char>(path[0])) != 0 &&
                         path.compare(1, 2, ":/") == 0;
  return has_drive || path.starts_with("//");
}

// train.csv is likelier to list train_images/ than test_images/ or train_masks/, which may have the
// same names. So is labels.csv, as it is training pictures that have labels.
auto likelihood_of(const std::string& folder, const fs::path& list, std::string_view wanted) {
  const std::string stem = to_lower(list.stem().string());
  if (wanted.empty()) wanted = split_in_name(stem).split;
  if (wanted.empty()) wanted = "train";
  const std::string_view split = split_in_name(folder).split;
  const auto shared_letters = std::ranges::mismatch(stem, to_lower(folder)).in1 - stem.begin();
  return std::tuple(split.empty() || split == wanted, is_container_name(folder), split == wanted,
                    split == "train", shared_letters);
}

std::vector<std::string> likeliest_first(const fs::path& parent, const fs::path& list,
                                         std::string_view split) {
  std::vector<std::string> folders = list_folder(parent).folders;
  std::ranges::stable_sort(folders, std::greater(), [&](const std::string& folder) {
    return likelihood_of(folder, list, split);
  });
  return folders;
}

std::vector<std::string> possible_starts(const fs::path& list, std::string_view split) {
  std::vector<std::string> starts;
  for (const std::string& folder : likeliest_first(list.parent_path(), list, split)) {
    starts.push_back(folder + '/');
    if (split_in_name(folder).split.empty() && !is_container_name(folder)) continue;
    for (const std::string& inner : likeliest_first(list.parent_path() / folder, list, split)) {
      if (inner == folder || is_container_name(inner)) {
        starts.push_back(fmt::format("{}/{}/", folder, inner));
      }
    }
  }
  starts.emplace_back(kAbove);
  return starts;
}

// Large sets come in parts, such as images_001/ and images_002/.
std::vector<std::string> other_parts_of(const std::string& start, std::vector<std::string> starts) {
  const std::string family = without_digits(start);
  if (family == start) return {};
  std::erase_if(starts, [&](const std::string& other) {
    return other == start || without_digits(other) != family;
  });
  return starts.size() < kMaxParts ? starts : std::vector<std::string>();
}

}  // namespace

ListPaths::ListPaths(const fs::path& list)
    : list_(fs::absolute(list)), finder_(list_.parent_path()) {}

LocatedPaths ListPaths::locate(const std::vector<std::string>& first_cells,
                               std::string_view split) {
  const auto files_from = [&](const PathStart& start) {
    return std::ranges::count_if(
        first_cells, [&](const std::string& cell) { return path_of(cell, start).exists; });
  };
  // Class folders often share a few names, such as 1.jpg, so one match says little.
  const auto are_most = [&](int64_t files) { return 2 * files > std::ssize(first_cells); };
  if (const int64_t files = files_from({}); files > 0) return {.are_most_found = are_most(files)};
  const PathStart copied{.is_foreign = true};
  if (are_most(files_from(copied))) return {.start = copied, .are_most_found = true};

  const std::vector<std::string> folders = possible_starts(list_, split);
  const auto start_in = [&](const std::string& folder) {
    return PathStart{folder, /*is_foreign=*/true, other_parts_of(folder, folders)};
  };
  const auto fits = [&](const std::string& folder) {
    return are_most(files_from(start_in(folder)));
  };
  const auto best = std::ranges::find_if(folders, fits);
  if (best == folders.end()) return {};
  const auto rival = std::find_if(best + 1, folders.end(), [&](const std::string& other) {
    return likelihood_of(other, list_, split) == likelihood_of(*best, list_, split) &&
           other != kAbove && without_digits(other) != without_digits(*best) &&
           !other.starts_with(*best) && fits(other);
  });
  return {.start = start_in(*best),
          .are_most_found = true,
          .rival = rival != folders.end() ? *rival : ""};
}

FoundPath ListPaths::path_of(const std::string& cell, const PathStart& start) {
  std::string path = expand_home(cell);
  std::ranges::replace(path, '\\', '/');
  if (is_of_windows(path) || (start.is_foreign && path.starts_with('/'))) {
    const size_t name = path.rfind('/') + 1;
    return finder_.find_file(local_folder_for(path.substr(0, name), start.folder) +
                             path.substr(name));
  }
  if (path.starts_with("./")) path.erase(0, 2);
  return path.starts_with('/') ? finder_.find_file(path) : find_in_any_part(path, start);
}

FoundPath ListPaths::find_in_any_part(const std::string& path, const PathStart& start) {
  FoundPath found = finder_.find_file(start.folder + path);
  for (const std::string& part : start.other_parts) {
    FoundPath other = finder_.find_file(part + path);
    if (!other.exists) continue;
    if (found.exists) other.rival = found.path;
    found = std::move(other);
  }
  return found;
}

// The pictures were copied with the list, so this is the path's longest suffix that exists beside
// it.
std::string ListPaths::local_folder_for(const std::string& foreign, const std::string& start) {
  const auto [known, is_new] = local_folders_.try_emplace({foreign, start}, start);
  if (!is_new) return known->second;
  if (foreign.starts_with("//") && is_folder(foreign)) return known->second = foreign;
  for (size_t slash = foreign.find('/'); slash + 1 < foreign.size();
       slash = foreign.find('/', slash + 1)) {
    const std::string end = start + foreign.substr(slash + 1);
    if (end.starts_with('/')) continue;
    if (const auto local = finder_.find_folder(end)) return known->second = *local;
  }
  return known->second;
}

}  // namespace tic
