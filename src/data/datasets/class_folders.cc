#include "data/datasets/class_folders.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

constexpr std::string_view kPattern = "<split>/<class>/*";

class PictureDataset final : public Dataset {
 public:
  PictureDataset(const SplitChoice& choice, SplitFolder folder,
                 const std::vector<std::string>& sorted_names, const DatasetOptions& options)
      : folder_(std::move(folder.path)), exif_rotation_(options.exif_rotation.value_or(true)) {
    const Classes classes(sorted_names, ClassSource::kData, options.labels_offset);
    info_ = {.layout = kClassFoldersLayout, .is_loose = true, .folder = fs::canonical(folder_)};
    info_.add_label_target(classes.names());
    choice.describe_in(info_);
    for (size_t stored = 0; stored < sorted_names.size(); ++stored) {
      NameList& paths = folder.pictures[sorted_names[stored]];
      if (paths.empty()) continue;
      if (!classes.contains(stored)) classes.refuse(stored, folder_ / paths[0]);
      const int64_t first = std::exchange(size_, size_ + paths.size());
      runs_.push_back({first, classes.label(stored), std::move(paths)});
    }
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return size_; }
  int64_t label(int64_t index) const override { return run_holding(index).label; }

  std::string location(int64_t index) const override { return folder_ / file(index); }

  std::string_view file(int64_t index) const override {
    const ClassRun& run = run_holding(index);
    return run.paths[index - run.first];
  }

  EncodedExample read(int64_t index) const override {
    return {.bytes = read_picture_file(location(index)),
            .targets = {label_target(label(index))},
            .exif_rotation = exif_rotation_};
  }

 private:
  // The consecutive examples of one class.
  struct ClassRun {
    int64_t first;
    int64_t label;
    NameList paths;  // Within the folder.
  };

  const ClassRun& run_holding(int64_t index) const {
    ensure(index >= 0 && index < size_, "an example's index is within the dataset");
    return *std::prev(std::ranges::upper_bound(runs_, index, {}, &ClassRun::first));
  }

  DatasetInfo info_;
  fs::path folder_;
  bool exif_rotation_;
  std::vector<ClassRun> runs_;
  int64_t size_ = 0;
};

int64_t count_pictures(const PicturesByClass& pictures) {
  int64_t count = 0;
  for (const auto& [name, paths] : pictures) count += paths.size();
  return count;
}

// Over all splits, so that a class that one lacks does not shift the others' ids.
std::vector<std::string> sorted_class_names(const fs::path& directory, const SplitFolders& splits) {
  std::set<std::string> names;
  for (const auto& [split, folder] : splits) {
    for (const auto& [name, paths] : folder.pictures) names.insert(name);
  }
  if (std::ranges::all_of(names, is_usual_split, to_lower)) {
    fail("the pictures in {} are not sorted by class. Move them into {}/<class>/",
         directory.string(), (directory / *names.begin()).string());
  }
  if (names.size() == 1) {
    fail(
        "{} has only one class folder, {}. Add another, or if the classes are inside that one, "
        "give it as --dataset_dir",
        directory.string(), *names.begin());
  }
  return {names.begin(), names.end()};
}

// Such as seg_train/ and seg_test/, whose pictures lie in folders of the same names. That tells
// them from classes such as bullet_train/ and test_tube/.
void refuse_splits_as_classes(const SplitFolder& folder) {
  std::map<std::set<fs::path>, std::string> by_inner_names;
  for (const auto& [name, paths] : folder.pictures) {
    if (!parse_free_name(name)) continue;
    std::set<fs::path> inner;
    for (size_t i = 0; i < paths.size(); ++i) {
      inner.insert(fs::path(paths[i]).parent_path().filename());
    }
    const auto [other, is_new] = by_inner_names.emplace(inner, name);
    if (is_new || inner.size() < 2) continue;
    fail(
        "{} and {} in {} seem to be splits, and not classes. Arrange the pictures as "
        "train/<class>/, validation/<class>/ and test/<class>/",
        other->second, name, folder.path.string());
  }
}

// Such as fold1/<class>/ and fold2/<class>/: no "class" has pictures of its own, and their
// inner folders have the same names.
void warn_if_splits_became_classes(const SplitFolder& folder) {
  refuse_splits_as_classes(folder);
  std::set<std::set<std::string>> inner_names;
  for (const auto& [name, paths] : folder.pictures) {
    std::set<std::string> inner;
    for (size_t i = 0; i < paths.size(); ++i) {
      const std::string_view path = paths[i];
      const size_t end = path.find('/', name.size() + 1);
      if (end == std::string::npos) return;
      inner.emplace(path.substr(name.size(), end - name.size()));
    }
    inner_names.insert(std::move(inner));
  }
  if (inner_names.size() > 1 || inner_names.begin()->size() < 2) return;
  log_warning(
      "The folders in {}, such as {}, are taken as the classes, although all hold the same inner "
      "folders. If they are splits, name them train, validation and test",
      folder.path.string(), folder.pictures.begin()->first);
}

// A class may be called `train` too, but then most of its pictures lie directly in its folder.
std::optional<SplitFolder> as_split_folder(const fs::path& folder) {
  if (!is_usual_split(to_lower(folder.filename().string()))) return std::nullopt;
  SplitFolder split{folder, find_pictures_by_class(folder)};
  const int64_t loose = read_listing(folder).pictures.size();
  if (count_pictures(split.pictures) <= loose) return std::nullopt;
  return split;
}

// Such as validate/ or testing/, if it has the dataset's classes and no other folder is that split.
void refuse_misnamed_split(const fs::path& directory, const std::string& folder,
                           const SplitFolders& splits) {
  const std::string lower = to_lower(folder);
  const std::optional<ShardName> name = parse_free_name(lower == "validate/" ? "val" : lower);
  if (!name || find_split(name->split, split_names(splits))) return;
  const PicturesByClass& classes = splits.begin()->second.pictures;
  const auto is_a_class = [&](const std::string& inner) { return classes.contains(inner); };
  if (std::ranges::none_of(list_folder(directory / folder).folders, is_a_class)) return;
  fail(
      "{} has the dataset's classes, but is not named as a split is. Rename it to {}, or move it "
      "out of the dataset",
      (directory / folder).string(), split_called(name->split));
}

}  // namespace

SplitFolders find_split_folders(const fs::path& directory) {
  SplitFolders splits;
  std::vector<std::string> others;
  for (const std::string& name : list_folder(directory).folders) {
    std::optional<SplitFolder> split = as_split_folder(directory / name);
    const bool added = split && splits.emplace(to_lower(name), std::move(*split)).second;
    if (!added) others.push_back(name + '/');
  }

  if (splits.empty()) {
    SplitFolder whole{directory, find_pictures_by_class(directory)};
    if (!whole.pictures.empty()) splits["train"] = std::move(whole);
  } else if (!others.empty()) {
    for (const std::string& other : others) refuse_misnamed_split(directory, other, splits);
    log_warning("{} is read as <split>/<class>/, which leaves out {}", directory.string(),
                list_briefly(others));
  }
  return splits;
}

bool look_like_classes(const SplitFolders& splits) {
  std::set<std::string> names;
  for (const auto& [split, folder] : splits) {
    for (const auto& [name, paths] : folder.pictures) names.insert(name);
  }
  const auto has_a_splits_name = [](const auto& name) { return parse_free_name(name).has_value(); };
  return names.size() > 1 && !std::ranges::all_of(names, has_a_splits_name);
}

std::unique_ptr<Dataset> open_class_folders(const DatasetOptions& options, SplitFolders splits) {
  const std::vector<std::string> class_names = sorted_class_names(options.directory, splits);
  const bool has_split_folders = splits.begin()->second.path != options.directory;
  if (!has_split_folders) warn_if_splits_became_classes(splits.begin()->second);
  const SplitChoice choice =
      choose_split(options, split_names(splits), kPattern, !has_split_folders);
  return std::make_unique<PictureDataset>(choice, std::move(splits[choice.split]), class_names,
                                          options);
}

}  // namespace tic
