#include "data/datasets/misreadings.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/class_folders.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/list_files.h"
#include "data/datasets/stored_split.h"

namespace tic {
namespace {

constexpr const char* kWordsForParts[] = {"part", "batch", "chunk"};

// How far the class folders lie below --dataset_dir.
int64_t level_of_classes(const Dataset& train, const DatasetOptions& options) {
  const fs::path within = fs::path(train.location(0)).lexically_relative(options.directory);
  return std::ranges::distance(within) - std::ranges::distance(fs::path(train.file(0))) + 1;
}

void refuse_classes_named_like_splits(const Dataset& train, const DatasetOptions& options) {
  const std::vector<std::string> names = names_like_splits(train.info().class_names());
  if (names.empty()) return;
  fail("{} would have classes that are named like splits: {}. {}", options.directory,
       list_briefly(names),
       train.info().layout == kClassFoldersLayout
           ? "Sort a split's pictures into <split>/<class>/, or list their labels in train.csv. If "
             "these are classes, add " +
                 flag_for_class_level(level_of_classes(train, options))
           : "Name the column that holds the classes with --label_key");
}

void refuse_two_spellings(const Dataset& train, const DatasetOptions& options) {
  std::map<std::string, std::string> by_key;
  for (int id = std::max(0, -options.labels_offset); id < train.info().num_classes(); ++id) {
    const std::string& name = train.info().class_names()[id];
    const auto [other, is_new] = by_key.emplace(class_name_key(name), name);
    if (is_new) continue;
    fail(
        "the class folders \"{}\" and \"{}\" of {} differ only in case, spacing or how an accent "
        "is stored. Merge them if they are one class, or add {} if they are two",
        other->second, name, options.directory,
        flag_for_class_level(level_of_classes(train, options)));
  }
}

// In fold1/cat/ and fold2/cat/ the inner folders are the classes, and in cat/day/ and dog/day/ the
// outer ones. Either way most outer folders have the same inner ones.
void refuse_two_levels_of_classes(const Dataset& train, const DatasetOptions& options) {
  std::map<std::string_view, std::set<int64_t>> classes_by_inner;
  int64_t nested = 0;
  std::string_view sample;
  for (int64_t index = 0; index < train.size(); ++index) {
    const std::string_view file = train.file(index);
    const std::string_view folder = file.substr(0, file.rfind('/'));
    const size_t slash = folder.rfind('/');
    if (slash == std::string_view::npos) continue;
    classes_by_inner[folder.substr(slash + 1)].insert(train.label(index));
    if (nested++ == 0) sample = folder;
  }
  std::vector<std::string> shared;
  for (const auto& [inner, classes] : classes_by_inner) {
    if (2 * std::ssize(classes) > train.info().num_classes()) shared.emplace_back(inner);
  }
  if (2 * nested <= train.size() || shared.size() < 2 ||
      2 * shared.size() < classes_by_inner.size())
    return;
  const int64_t level = level_of_classes(train, options);
  fail(
      "the classes of {} may be the folders {}, or those inside them: {}. Add {} for the outer "
      "ones, or {} for the inner ones. If some folders are splits, arrange them as "
      "train/<class>/, validation/<class>/ and test/<class>/",
      options.directory, list_briefly(train.info().class_names()), list_briefly(shared),
      flag_for_class_level(level), flag_for_class_level(level + std::ranges::count(sample, '/')));
}

// As images_part_1/ and images_part_2/ beside metadata.csv.
void refuse_parts_as_classes(const Dataset& train, const DatasetOptions& options) {
  const std::vector<std::string>& names = train.info().class_names();
  const std::string family = without_digits(names.back());
  const auto is_of_family = [&](const std::string& name) { return without_digits(name) == family; };
  const auto is_in_name = [&](const char* word) {
    return to_lower(family).find(word) != std::string::npos;
  };
  const bool are_parts = names.size() > 1 && std::ranges::all_of(names, is_of_family) &&
                         std::ranges::any_of(kWordsForParts, is_in_name);
  if (!are_parts || lists_in(options.directory).empty()) return;
  fail(
      "the folders {} of {} may be classes, or the parts of one set. Add {} if they are classes, "
      "or "
      "--label_key with the list's column of labels",
      list_briefly(names), options.directory,
      flag_for_class_level(level_of_classes(train, options)));
}

// As train/steam/ beside car/sedan/ and bus/coach/.
void refuse_class_as_lone_split(const Dataset& train, const DatasetOptions& options) {
  const int64_t level = level_of_classes(train, options);
  if (level == 1 || train.info().stored_splits.size() > 1) return;
  std::vector<std::string> rivals;
  for (const std::string& name : list_folder(options.directory).folders) {
    if (name == "lost+found" || !split_in_name(name).split.empty() || is_container_name(name))
      continue;
    if (holds_a_picture(fs::path(options.directory) / name)) rivals.push_back(name);
  }
  if (rivals.size() < 2) return;
  fail(
      "{} may be the training split, or a class like {}. Add {} if it is the split, or {} if it "
      "is a class",
      train.info().folder, list_briefly(rivals), flag_for_class_level(level),
      flag_for_class_level(1));
}

void refuse_untrained_classes(const Dataset& train, DatasetOptions options) {
  const std::vector<int64_t> trained = class_counts(train);
  if (std::ranges::count(trained, 0) == 0) return;
  for (const std::string& split : train.info().stored_splits) {
    if (split == "train") continue;
    options.split = split;
    const std::unique_ptr<Dataset> other = open_stored_split(options);
    const std::vector<int64_t> counts = class_counts(*other);
    std::vector<std::string> names;
    for (size_t id = 0; id < std::min(counts.size(), trained.size()); ++id) {
      if (counts[id] > 0 && trained[id] == 0)
        names.push_back('"' + other->info().class_names()[id] + '"');
    }
    // Among many tags, a few rare ones fall on one side by chance.
    const bool are_rare_tags =
        train.info().targets.front().is_multi_label && 10 * names.size() < trained.size();
    if (names.empty() || are_rare_tags) continue;
    fail(
        "the split {} of {} has {} that train has no example of: {}. Name each as train does, give "
        "it training pictures, or take it out of {}",
        split, options.directory, count_of(std::ssize(names), "class"), list_briefly(names), split);
  }
}

}  // namespace

void refuse_misreadings(const Dataset& train, const DatasetOptions& options) {
  if (!train.info().is_loose || train.info().has_boxes() || train.info().split != "train") return;
  if (train.info().layout != kClassFoldersLayout) {
    if (label_keys(options).front().empty()) refuse_classes_named_like_splits(train, options);
  } else if (!class_level(options)) {
    refuse_classes_named_like_splits(train, options);
    refuse_two_spellings(train, options);
    refuse_two_levels_of_classes(train, options);
    refuse_parts_as_classes(train, options);
    refuse_class_as_lone_split(train, options);
  }
  refuse_untrained_classes(train, options);
}

void drop_misread_classes(std::vector<std::string>& stored, const std::vector<std::string>& names) {
  if (stored.empty()) return;
  std::set<std::string> keys;
  for (const std::string& name : names) keys.insert(class_name_key(name));
  std::erase_if(stored, [&](const std::string& name) {
    const bool was_a_flat_split = is_container_name(name) && split_in_name(name).split != "train";
    return was_a_flat_split || keys.contains(class_name_key(name));
  });
}

}  // namespace tic
