#include "data/datasets/list_files.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <string_view>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/list_rows.h"
#include "data/datasets/shard_names.h"

namespace tic {
namespace {

using FileNames = std::vector<std::string>;

// More are a note for each picture, as detection sets have.
constexpr size_t kMostTextFiles = 100;

bool is_named_after_a_split(const std::string& file) { return parse_free_name(file).has_value(); }

bool is_a_table(const std::string& file) {
  const std::string lower = to_lower(file);
  return lower.ends_with(".csv") || lower.ends_with(".tsv");
}

// Hugging Face's and Roboflow's.
bool has_a_conventional_name(const std::string& file) {
  return file.starts_with("metadata.") || file.starts_with("_classes.");
}

FileNames files_ending_in(std::string_view extension, const FileNames& files) {
  FileNames found;
  for (const std::string& file : files) {
    if (to_lower(file).ends_with(extension)) found.push_back(file);
  }
  if (found.size() > kMostTextFiles) std::erase_if(found, std::not_fn(is_named_after_a_split));
  return found.size() > kMostTextFiles ? FileNames() : found;
}

// "pets_*.csv", of pets_train.csv and of pets_val.csv.
std::string family_of(const std::string& file) {
  const ShardName name = *parse_free_name(file);
  const std::string lower = to_lower(file);
  const size_t start = name.pattern.find("<split>");
  const size_t end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz", start);
  return lower.substr(0, start) + "*" + lower.substr(std::min(end, lower.size()));
}

// Of one family, if it is given.
ListFiles named_after_splits(const fs::path& folder, const FileNames& lists,
                             const std::string& family) {
  ListFiles files;
  for (const std::string& file : lists) {
    const std::optional<ShardName> name = parse_free_name(file);
    if (!name || (!family.empty() && family_of(file) != family)) continue;
    const auto [other, is_new] = files.emplace(split_in_name(name->split).split, folder / file);
    if (is_new) continue;
    fail("both {} and {} are named after the split {}. Give one of them as --dataset_dir",
         other->second.string(), file, other->first);
  }
  if (!files.contains("train")) return files;
  // Rarer words, as in dev.csv, count beside a training list that is named alike.
  const std::string of_train = split_in_name(files["train"].filename().string()).family;
  for (const std::string& file : lists) {
    const SplitName name = split_in_name(file);
    if (name.family == of_train) files.emplace(name.split, folder / file);
  }
  return files;
}

ListFiles lists_in_split_folders(const fs::path& folder) {
  ListFiles files;
  for (const std::string& name : list_folder(folder).folders) {
    const std::string_view split = split_in_name(name).split;
    const std::optional<fs::path> file = split.empty() ? std::nullopt : list_inside(folder / name);
    if (!file) continue;
    const auto [other, is_new] = files.emplace(split, *file);
    if (is_new) continue;
    fail("both {} and {} list the split {}. Move one of the folders away, or rename it",
         other->second.string(), file->string(), split);
  }
  return files;
}

// The folder that has a split's lists: its own, or its only one, as seg_train/seg_train/ is.
fs::path folder_of_lists(const fs::path& split_folder) {
  if (!lists_in(split_folder).empty()) return split_folder;
  const FileNames inner = list_folder(split_folder).folders;
  const bool is_wrapped = inner.size() == 1 && (is_container_name(inner.front()) ||
                                                split_folder.filename() == inner.front());
  return is_wrapped ? split_folder / inner.front() : split_folder;
}

}  // namespace

FileNames lists_in(const fs::path& folder) {
  FileNames files = list_folder(folder).files;
  // Excel keeps ~$train.csv beside a file that is open.
  std::erase_if(files, [](const std::string& file) { return file.starts_with("~$"); });
  FileNames lists;
  std::ranges::copy_if(files, std::back_inserter(lists), is_a_table);
  for (const std::string_view extension : {".jsonl", ".txt"}) {
    if (std::ranges::any_of(lists, is_named_after_a_split)) break;
    FileNames others = files_ending_in(extension, files);
    std::erase_if(others, [&](const std::string& file) {
      return file != "metadata.jsonl" && !starts_as_a_list(folder / file);
    });
    if (lists.empty() || std::ranges::any_of(others, is_named_after_a_split)) lists = others;
  }
  return lists;
}

ListFiles lists_named_after_splits(const fs::path& folder) {
  return named_after_splits(folder, lists_in(folder), "");
}

std::optional<fs::path> list_inside(const fs::path& split_folder) {
  const fs::path folder = folder_of_lists(split_folder);
  FileNames lists = lists_in(folder);
  if (std::ranges::any_of(lists, has_a_conventional_name)) {
    std::erase_if(lists, std::not_fn(has_a_conventional_name));
  }
  if (lists.empty()) return std::nullopt;
  if (lists.size() == 1) return folder / lists.front();
  fail("{} has several lists: {}. Keep one there, or call it metadata{}", folder.string(),
       list_briefly(lists), fs::path(lists.front()).extension().string());
}

bool has_list_in_split_folder(const fs::path& folder, std::string_view split) {
  return std::ranges::any_of(list_folder(folder).folders, [&](const std::string& name) {
    const std::string_view its_split = split_in_name(name).split;
    return !its_split.empty() && (split.empty() || its_split == split) &&
           !lists_in(folder_of_lists(folder / name)).empty();
  });
}

ListFiles find_lists(const fs::path& given) {
  if (!is_folder(given)) {
    const std::string name = given.filename();
    if (!is_named_after_a_split(name) || name.starts_with('.')) return {{"", given}};
    const fs::path folder = given.parent_path();
    const FileNames beside = list_folder(folder.empty() ? "." : folder).files;
    return named_after_splits(folder, beside, family_of(name));
  }
  const FileNames lists = lists_in(given);
  if (ListFiles files = named_after_splits(given, lists, ""); !files.empty()) return files;
  // A table at the top may be of anything, such as the classes, unless it starts as a list does.
  const auto is_a_list = [&](const std::string& file) { return starts_as_a_list(given / file); };
  if (std::ranges::none_of(lists, is_a_list)) {
    if (ListFiles files = lists_in_split_folders(given); !files.empty()) return files;
  }
  FileNames labelled = lists;
  std::erase_if(labelled, [](const std::string& file) {  // Kaggle's form for answers.
    return to_lower(file).find("submission") != std::string::npos;
  });
  if (labelled.size() == 1 || lists.size() == 1)
    return {{"", given / (labelled.empty() ? lists : labelled).front()}};
  fail("{} has several lists: {}. Give one as --dataset_dir, or name them train.csv and test.csv",
       given.string(), list_briefly(lists));
}

}  // namespace tic
