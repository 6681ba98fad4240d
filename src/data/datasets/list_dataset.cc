#include "data/datasets/list_dataset.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/file_list.h"
#include "data/datasets/list_classes.h"
#include "data/datasets/pictures.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

constexpr std::string_view kListPattern = "<split>.csv";

// By split. A lone list that is not named after one is under the empty name.
using ListFiles = std::map<std::string, fs::path>;

// Some rows of one of the lists.
struct Part {
  size_t list = 0;
  std::vector<int32_t> rows;
};

using Parts = std::map<std::string, Part>;

class ListDataset final : public Dataset {
 public:
  ListDataset(DatasetInfo info, FileList list, std::vector<int32_t> rows,
              std::vector<ListClasses> heads, bool exif_rotation)
      : info_(std::move(info)),
        list_(std::move(list)),
        rows_(std::move(rows)),
        heads_(std::move(heads)),
        exif_rotation_(exif_rotation) {
    for (const ListClasses& head : heads_) info_.add_label_target(head.names);
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(rows_); }
  int64_t label(int64_t index) const override { return heads_[0].of_row.at(index); }
  std::string location(int64_t index) const override { return list_.location(rows_.at(index)); }
  std::string_view file(int64_t index) const override { return list_.paths[rows_.at(index)]; }

  EncodedExample read(int64_t index) const override {
    EncodedExample example{.exif_rotation = exif_rotation_,
                           .stored_name = std::string(list_.paths[rows_[index]])};
    for (const ListClasses& head : heads_) {
      example.targets.push_back(label_target(head.of_row[index]));
    }
    try {
      example.bytes = read_picture_file(list_.file.parent_path() / example.stored_name);
    } catch (const BadExample& bad) {
      throw BadExample(location(index) + ": " + bad.what());
    } catch (const Error& error) {
      fail("{}: {}", location(index), error.what());
    }
    return example;
  }

 private:
  DatasetInfo info_;
  FileList list_;
  std::vector<int32_t> rows_;
  std::vector<ListClasses> heads_;
  bool exif_rotation_;
};

// "pets_*.csv", of pets_train.csv and of pets_val.csv.
std::string family_of(const std::string& file) {
  const ShardName name = *parse_free_name(file);
  const std::string lower = to_lower(file);
  const size_t start = name.pattern.find("<split>");
  const size_t end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz", start);
  return lower.substr(0, start) + "*" + lower.substr(std::min(end, lower.size()));
}

// Of one family, if it is given.
ListFiles named_after_splits(const fs::path& folder, const std::string& family) {
  ListFiles files;
  for (const std::string& file : lists_in(folder.empty() ? "." : folder)) {
    const std::optional<ShardName> name = parse_free_name(file);
    if (!name || (!family.empty() && family_of(file) != family)) continue;
    const auto [other, is_new] = files.emplace(split_called(name->split), folder / file);
    if (is_new) continue;
    fail("both {} and {} are named after the split {}. Give one of them as --dataset_dir",
         other->second.string(), file, other->first);
  }
  return files;
}

ListFiles find_lists(const fs::path& given) {
  if (!is_folder(given)) {
    const std::string name = given.filename();
    if (!parse_free_name(name) || name.starts_with('.')) return {{"", given}};
    return named_after_splits(given.parent_path(), family_of(name));
  }
  if (ListFiles files = named_after_splits(given, ""); !files.empty()) return files;
  const std::vector<std::string> lists = lists_in(given);
  if (lists.size() == 1) return {{"", given / lists.front()}};
  fail("{} has several lists: {}. Give one as --dataset_dir, or name them train.csv and test.csv",
       given.string(), list_briefly(lists));
}

// Whoever names val.csv wants that scored, and not the test.csv beside it.
std::string wanted_split(const DatasetOptions& options, const ListFiles& files) {
  for (const auto& [split, file] : files) {
    if (options.split.empty() && file == options.directory && split != "train") return split;
  }
  return options.split;
}

// The classes come from all the lists. A test.csv that cannot be read is skipped, since
// competitions publish one with no labels.
std::vector<FileList> read_lists(const ListFiles& files, const DatasetOptions& options,
                                 Parts& parts) {
  const std::string needed = find_split(options.split, split_names(files)).value_or("train");
  std::vector<FileList> lists;
  for (const auto& [split, file] : files) {
    try {
      lists.push_back(read_file_list(file, options));
    } catch (const Error& error) {
      if (split == needed || split != "test" || files.size() == 1) throw;
      log_info("Leaving the split {} out: {}", split, error.what());
      continue;
    }
    const FileList& list = lists.back();
    const bool says_splits = files.size() == 1 && !list.splits.empty();
    const std::string_view usual = split.empty() ? "train" : std::string_view(split);
    for (int32_t row = 0; row < std::ssize(list.lines); ++row) {
      Part& part = parts[std::string(says_splits ? list.splits[row] : usual)];
      part.list = lists.size() - 1;
      part.rows.push_back(row);
    }
  }
  return lists;
}

std::string absolute_folder_of(const FileList& list) {
  return fs::canonical(fs::absolute(list.file).parent_path());
}

void refuse_files_in_both(const std::vector<FileList>& lists, const Part& training,
                          const Part& validation) {
  const FileList& of_training = lists[training.list];
  const FileList& of_validation = lists[validation.list];
  const std::string folder = absolute_folder_of(of_training);  // All lists lie in one.
  std::unordered_map<std::string, int32_t> row_of_file;
  for (const int32_t row : validation.rows) {
    row_of_file.emplace(plain_path(folder, of_validation.paths[row]), row);
  }
  for (const int32_t row : training.rows) {
    const auto other = row_of_file.find(plain_path(folder, of_training.paths[row]));
    if (other == row_of_file.end()) continue;
    fail(
        "{} is listed both for training ({}) and for validation ({}). Take such files out of one "
        "of the two splits",
        of_training.paths[row], of_training.location(row), of_validation.location(other->second));
  }
}

}  // namespace

bool is_named_as_a_list(std::string_view file) {
  const std::string lower = to_lower(file);
  return lower.ends_with(".csv") || lower.ends_with(".tsv");
}

std::vector<std::string> lists_in(const fs::path& folder) {
  std::vector<std::string> files = list_folder(folder).files;
  // Excel keeps ~$train.csv beside a file that is open.
  std::erase_if(
      files, [](const auto& file) { return !is_named_as_a_list(file) || file.starts_with("~$"); });
  return files;
}

std::unique_ptr<Dataset> open_list_dataset(const DatasetOptions& given) {
  const ListFiles files = find_lists(given.directory);
  DatasetOptions options = given;
  options.split = wanted_split(given, files);
  Parts parts;
  std::vector<FileList> lists = read_lists(files, options, parts);

  const bool is_unsplit = files.contains("") && lists.front().splits.empty();
  const SplitChoice choice = choose_split(options, split_names(parts), kListPattern, is_unsplit);
  Part& part = parts[choice.split];
  if (choice.split == "validation" && parts.contains("train")) {
    refuse_files_in_both(lists, parts["train"], part);
  }

  std::vector<ListClasses> heads(label_keys(options).size());
  for (size_t k = 0; k < heads.size(); ++k) {
    heads[k] = classes_in_lists(lists, lists[part.list], part.rows, k, options);
  }
  DatasetInfo info{
      .layout = "a CSV list", .is_loose = true, .folder = absolute_folder_of(lists[part.list])};
  choice.describe_in(info);
  return std::make_unique<ListDataset>(std::move(info), std::move(lists[part.list]),
                                       std::move(part.rows), std::move(heads),
                                       options.exif_rotation.value_or(true));
}

}  // namespace tic
