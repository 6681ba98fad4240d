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
#include "data/datasets/flat_splits.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

constexpr std::string_view kPattern = "<split>/<class>/*";

// Over all splits, so that a class that one lacks does not shift the others' ids.
struct FolderClasses {
  std::vector<std::string> names;
  std::map<std::string, int64_t> id_of_folder;
};

class PictureDataset final : public Dataset {
 public:
  PictureDataset(const SplitChoice& choice, SplitFolder folder, const FolderClasses& found,
                 const DatasetOptions& options)
      : folder_(std::move(folder.path)), exif_rotation_(options.exif_rotation.value_or(true)) {
    const Classes classes(found.names, ClassSource::kData, options.labels_offset);
    info_ = {.layout = kClassFoldersLayout, .is_loose = true, .folder = fs::canonical(folder_)};
    info_.add_label_target(classes.names());
    choice.describe_in(info_);
    // Examples lie in the byte order of their folders whatever the ids, as stored runs expect.
    for (auto& [name, paths] : folder.pictures) {
      const int64_t stored = found.id_of_folder.at(name);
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

// The class of each folder's name. The training split's spelling wins. Two folders of one split
// stay two classes, as the genotypes AA and Aa are.
std::map<std::string, std::string> class_of_each_folder(const SplitFolders& splits) {
  std::vector<std::string> order = split_names(splits);
  std::ranges::stable_partition(order, [](const std::string& split) { return split == "train"; });
  std::map<std::string, std::string> class_of_folder;
  std::multimap<std::string, std::string> earlier_by_key;
  std::vector<std::string> classes;
  for (const std::string& split : order) {
    const std::vector<std::string> names = splits.at(split).class_names();
    const std::map<std::string, std::string> same_number = match_whole_numbers(names, classes);
    std::multimap<std::string, std::string> added;
    for (const std::string& name : names) {
      if (class_of_folder.contains(name)) continue;
      const std::string key = class_name_key(name);
      if (earlier_by_key.count(key) == 1) {
        class_of_folder[name] = earlier_by_key.find(key)->second;
      } else if (same_number.contains(name)) {
        class_of_folder[name] = same_number.at(name);
      } else {
        class_of_folder[name] = name;
        added.emplace(key, name);
        classes.push_back(name);
      }
    }
    earlier_by_key.merge(added);
  }
  return class_of_folder;
}

FolderClasses number_classes(const SplitFolders& splits) {
  const std::map<std::string, std::string> class_of_folder = class_of_each_folder(splits);
  FolderClasses classes;
  for (const auto& [folder, name] : class_of_folder) {
    if (folder == name) classes.names.push_back(name);
  }
  const auto number_of = [](const std::string& name) { return parse_number<int64_t>(name); };
  if (std::ranges::all_of(classes.names, &std::optional<int64_t>::has_value, number_of)) {
    std::ranges::stable_sort(classes.names, {}, number_of);
  }
  for (int64_t id = 0; const std::string& name : classes.names) classes.id_of_folder[name] = id++;
  for (const auto& [folder, name] : class_of_folder) {
    classes.id_of_folder[folder] = classes.id_of_folder.at(name);
  }
  return classes;
}

void require_classes(const fs::path& directory, const std::vector<std::string>& names) {
  if (std::ranges::all_of(names, is_usual_split, to_lower)) {
    fail(
        "the pictures in {} are not sorted by class. Move them into {}/<class>/, or list them with "
        "their labels in train.csv",
        directory.string(), (directory / names.front()).string());
  }
  if (names.size() == 1) {
    fail(
        "{} has only one class folder, {}. Add another, or if the classes are inside that one, "
        "give it as --dataset_dir",
        directory.string(), names.front());
  }
}

// A split may be asked for by its folder's name, such as seg_test.
std::string split_meant(const DatasetOptions& options, const SplitFolders& splits) {
  for (const auto& [split, folder] : splits) {
    const fs::path within = folder.path.lexically_relative(options.directory);
    if (!within.empty() && *within.begin() == options.split) return split;
  }
  return options.split;
}

}  // namespace

std::unique_ptr<Dataset> open_class_folders(const DatasetOptions& given, PictureFolders folders) {
  label_flat_splits(given, folders);
  if (!folders.others.empty()) {
    for (std::string& other : folders.others) other += '/';
    log_warning("{} is read as <split>/<class>/, which leaves out {}", given.directory,
                list_briefly(folders.others));
  }
  SplitFolders& splits = folders.splits;
  const FolderClasses classes = number_classes(splits);
  require_classes(given.directory, classes.names);
  DatasetOptions options = given;
  options.split = split_meant(given, splits);
  const bool is_unsplit = splits.begin()->second.path == options.directory;
  const SplitChoice choice = choose_split(options, split_names(splits), kPattern, is_unsplit);
  return std::make_unique<PictureDataset>(choice, std::move(splits[choice.split]), classes,
                                          options);
}

}  // namespace tic
