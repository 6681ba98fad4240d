#include "data/datasets/split_folders.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

constexpr std::string_view kLevelPrefix = "folder:";
constexpr int kMaxWrappers = 3;  // A link may lead back up.

// By the folder's own name.
using Candidates = std::map<std::string, SplitFolder>;

bool holds_a_picture_within(const fs::path& folder, int levels) {
  const Listing listing = read_listing(folder);
  if (!listing.pictures.empty()) return true;
  return levels > 0 && std::ranges::any_of(listing.folders, [&](const std::string& inner) {
           return holds_a_picture_within(folder / inner, levels - 1);
         });
}

// Archives unpack to seg_train/seg_train/, and some sets have train/images/. This is the inner one.
fs::path without_wrappers(fs::path split_folder) {
  const std::string_view split = split_in_name(split_folder.filename().string()).split;
  for (int depth = 0; depth < kMaxWrappers; ++depth) {
    FolderContents contents = list_folder(split_folder);
    std::erase(contents.folders, "__MACOSX");
    if (contents.folders.size() != 1 || std::ranges::any_of(contents.files, has_picture_extension))
      break;
    const std::string& inner = contents.folders.front();
    const bool repeats_name = to_lower(inner) == to_lower(split_folder.filename().string());
    const std::string_view inner_split = split_in_name(inner).split;
    const bool is_another_split = !inner_split.empty() && inner_split != split;
    if (is_another_split || (!repeats_name && !is_container_name(inner))) break;
    // With the pictures directly inside, it may be the split's only class.
    if (list_folder(split_folder / inner).folders.empty()) break;
    split_folder /= inner;
  }
  return split_folder;
}

// A class may be called `train` too, but then most of its pictures lie directly in its folder.
std::optional<SplitFolder> as_sorted_split(const fs::path& folder) {
  const fs::path inner = without_wrappers(folder);
  SplitFolder split{inner, find_pictures_by_class(inner)};
  size_t sorted = 0;
  for (const auto& [name, paths] : split.pictures) sorted += paths.size();
  if (sorted <= read_listing(inner).pictures.size()) return std::nullopt;
  return split;
}

// In val/images/ or test/unknown/ the pictures have no class, unless another split has that class.
void drop_flat_splits(Candidates& candidates) {
  std::set<std::string> classes;
  for (const auto& [name, split] : candidates) {
    if (split.pictures.size() < 2) continue;
    for (const auto& [inner, paths] : split.pictures) classes.insert(class_name_key(inner));
  }
  std::erase_if(candidates, [&](const auto& candidate) {
    const PicturesByClass& pictures = candidate.second.pictures;
    const std::string& inner = pictures.begin()->first;
    return pictures.size() == 1 && is_container_name(inner) &&
           !classes.contains(class_name_key(inner));
  });
}

// Names such as bullet_train and test_tube are splits' only if few other folders have pictures.
bool are_splits(const fs::path& directory, const std::vector<std::string>& folders,
                const Candidates& candidates) {
  if (std::ranges::any_of(split_names(candidates), is_usual_split, to_lower)) return true;
  size_t rivals = 0;
  for (const std::string& name : folders) {
    if (rivals >= candidates.size()) return false;
    if (split_in_name(name).split.empty() && holds_a_picture(directory / name)) ++rivals;
  }
  return rivals < candidates.size();
}

// Of train/, training/ and train_old/, the plainest name is the split.
int oddness_of(const std::string& name) {
  if (is_usual_split(to_lower(name))) return 0;
  if (split_in_name(name).is_bare()) return 1;
  return is_container_name(name) ? 2 : 3;
}

void assign_splits(const fs::path& directory, Candidates candidates, PictureFolders& found) {
  std::vector<std::string> names = split_names(candidates);
  std::ranges::stable_sort(names, {}, oddness_of);
  std::map<std::string_view, std::string> folder_of_split;
  for (const std::string& name : names) {
    const std::string_view split = split_in_name(name).split;
    const auto [first, is_first] = folder_of_split.emplace(split, name);
    const bool is_usual = oddness_of(name) == 0;
    if (!is_first && !is_usual && oddness_of(first->second) == oddness_of(name)) {
      fail("both {} and {} in {} are named after the split {}. Rename the right one to {}",
           first->second, name, directory.string(), split, split);
    }
    const std::string key = is_usual ? to_lower(name) : std::string(split);
    if ((is_first || is_usual) && found.splits.emplace(key, std::move(candidates[name])).second) {
      std::erase(found.others, name);
    }
  }
}

// Takes the classes from the folders `level` below the dataset's, and pools those above them.
void regroup_at_level(const fs::path& directory, int level, SplitFolder& split) {
  const fs::path within = split.path.lexically_relative(directory);
  const int64_t skipped = level - 1 - (within == "." ? 0 : std::ranges::distance(within));
  if (skipped == 0) return;
  PicturesByClass regrouped;
  for (const auto& [name, paths] : split.pictures) {
    for (size_t i = 0; i < paths.size(); ++i) {
      const fs::path folders = fs::path(paths[i]).parent_path();
      if (skipped < 0 || skipped >= std::ranges::distance(folders)) {
        fail("{} is in no class folder at level {}. Move it, or correct {}",
             (split.path / paths[i]).string(), level, flag_for_class_level(level));
      }
      regrouped[*std::next(folders.begin(), skipped)].add(paths[i]);
    }
  }
  split.pictures = std::move(regrouped);
}

}  // namespace

std::vector<std::string> SplitFolder::class_names() const {
  std::vector<std::string> names;
  names.reserve(pictures.size());
  for (const auto& [name, paths] : pictures) names.push_back(name);
  return names;
}

std::vector<std::string> PictureFolders::class_names() const {
  std::set<std::string> names;
  for (const auto& [split, folder] : splits) {
    for (const auto& [name, paths] : folder.pictures) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::optional<int> class_level(const DatasetOptions& options) {
  if (!options.label_key.starts_with(kLevelPrefix)) return std::nullopt;
  const std::optional<int> level = parse_number<int>(options.label_key.substr(kLevelPrefix.size()));
  if (level.value_or(0) < 1) {
    fail_usage("--label_key={} names no level of folders. Count from 1, as in {}",
               options.label_key, flag_for_class_level(1));
  }
  return level;
}

std::string flag_for_class_level(int64_t level) {
  return fmt::format("--label_key={}{}", kLevelPrefix, level);
}

PictureFolders find_picture_folders(const DatasetOptions& options) {
  const fs::path directory = options.directory;
  const std::optional<int> level = class_level(options);
  std::vector<std::string> folders = list_folder(directory).folders;
  std::erase(folders, "lost+found");
  Candidates candidates;
  for (const std::string& name : folders) {
    if (level == 1 || split_in_name(name).split.empty()) continue;
    if (auto split = as_sorted_split(directory / name)) candidates[name] = std::move(*split);
  }
  drop_flat_splits(candidates);

  PictureFolders found;
  if (are_splits(directory, folders, candidates)) {
    found.others = std::move(folders);
    assign_splits(directory, std::move(candidates), found);
  } else if (PicturesByClass pictures = find_pictures_by_class(directory); !pictures.empty()) {
    found.splits["train"] = {directory, std::move(pictures)};
  }
  if (level) {
    for (auto& [name, split] : found.splits) regroup_at_level(directory, *level, split);
  }
  return found;
}

bool look_like_classes(const PictureFolders& folders) {
  const std::vector<std::string> names = folders.class_names();
  const auto is_no_class = [](const std::string& name) {
    return !split_in_name(name).split.empty() || is_container_name(name);
  };
  return names.size() > 1 && !std::ranges::all_of(names, is_no_class) &&
         2 * names_like_splits(names).size() < names.size();
}

bool holds_a_picture(const fs::path& folder) {
  return holds_a_picture_within(folder, kMaxWrappers);
}

}  // namespace tic
