#include "data/datasets/list_dataset.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/example_paths.h"
#include "data/datasets/file_list.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/list_classes.h"
#include "data/datasets/list_files.h"
#include "data/datasets/list_reader.h"
#include "data/datasets/list_tags.h"
#include "data/datasets/pictures.h"
#include "data/datasets/repeated_rows.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

constexpr std::string_view kListPattern = "<split>.csv";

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
    for (const ListClasses& head : heads_) {
      if (head.is_multi_label) {
        info_.add_tags_target(head.names, head.most_tags);
      } else {
        info_.add_label_target(head.names);
      }
    }
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(rows_); }
  int64_t label(int64_t index) const override {
    const std::span<const int32_t> ids = heads_[0].ids_of(index);
    return ids.empty() ? kUnknownLabel : ids.front();
  }
  std::vector<int32_t> tags(int64_t index) const override {
    const std::span<const int32_t> ids = heads_[0].ids_of(index);
    return {ids.begin(), ids.end()};
  }
  std::string location(int64_t index) const override { return list_.location(rows_.at(index)); }
  std::string_view file(int64_t index) const override { return list_.paths[rows_.at(index)]; }

  EncodedExample read(int64_t index) const override {
    EncodedExample example{.exif_rotation = exif_rotation_,
                           .stored_name = std::string(list_.paths[rows_[index]])};
    for (const ListClasses& head : heads_) {
      const std::span<const int32_t> ids = head.ids_of(index);
      example.targets.push_back(head.is_multi_label
                                    ? tags_target({ids.begin(), ids.end()}, head.most_tags)
                                    : label_target(ids.front()));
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

// Whoever names val.csv wants that scored, and not the test.csv beside it. A split also goes
// by the name of the folder that has its list.
std::string wanted_split(const DatasetOptions& options, const ListFiles& files) {
  for (const auto& [split, file] : files) {
    if (options.split.empty() && file == options.directory && split != "train") return split;
  }
  const std::string meant(split_in_name(options.split).split);
  return files.contains(meant) && files.at(meant).parent_path().filename() == options.split
             ? meant
             : options.split;
}

// The classes come from all the lists. A test.csv that cannot be read is skipped, since
// competitions publish one with no labels.
std::vector<FileList> read_lists(const ListFiles& files, const DatasetOptions& options) {
  const std::string needed = find_split(options.split, split_names(files)).value_or("train");
  const auto succeeds = [&](const std::string& split, const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (split == needed || split != "test" || files.size() == 1) throw;
      log_info("Leaving the split {} out: {}", split, error.what());
      return false;
    }
  };
  std::vector<FileList> lists;
  for (const auto& entry : files) {
    succeeds(entry.first, [&] {
      lists.push_back(read_file_list(entry.second, options));
      lists.back().split = entry.first;
    });
  }
  std::vector<size_t> undecided_heads;
  for (size_t head = 0; head < label_keys(options).size(); ++head) {
    if (read_as_tags(lists, head, multi_label_of(options, head))) continue;
    std::erase_if(lists, [&](const FileList& list) {
      return !succeeds(list.split, [&] { list.require_one_label_a_row(head); });
    });
    if (!multi_label_of(options, head).has_value()) undecided_heads.push_back(head);
  }
  for (FileList& list : lists) settle_repeated_rows(list, undecided_heads);
  return lists;
}

// Few people validate on most of their pictures, and many mark the sound ones as valid.
void refuse_flag_of_good_rows(const FileList& list, const DatasetOptions& options) {
  const int64_t rows = std::ssize(list.splits);
  const int64_t ones = std::ranges::count(list.splits, "validation");
  if (list.split_flag.empty() || 2 * ones <= rows) return;
  if (ones == rows && options.split != "train") return;  // Either way, all are scored.
  fail(
      "{}: {} is 1 on {} of {}, so it may mark the good rows, or the validation split. If it marks "
      "the good rows, delete the others and the column. If it is the split, call it split, and "
      "write train or validation there. If it is the label, give --label_key={}",
      list.file.string(), list.split_flag, with_commas(ones), count_of(rows, "row"),
      shell_quoted(list.split_flag));
}

Parts divide_into_splits(const std::vector<FileList>& lists, bool is_lone_list) {
  Parts parts;
  for (size_t k = 0; k < lists.size(); ++k) {
    const FileList& list = lists[k];
    const bool says_splits = is_lone_list && !list.splits.empty();
    const std::string_view usual = list.split.empty() ? "train" : std::string_view(list.split);
    for (int32_t row = 0; row < std::ssize(list.lines); ++row) {
      Part& part = parts[std::string(says_splits ? list.splits[row] : usual)];
      part.list = k;
      part.rows.push_back(row);
    }
  }
  return parts;
}

std::string absolute_folder_of(const FileList& list) {
  return fs::canonical(fs::absolute(list.file).parent_path());
}

void refuse_files_in_both(const std::vector<FileList>& lists, const Part& training,
                          const Part& validation) {
  const FileList& of_training = lists[training.list];
  const FileList& of_validation = lists[validation.list];
  const std::string folder = absolute_folder_of(of_training);
  const std::string other_folder = absolute_folder_of(of_validation);
  std::unordered_map<std::string, int32_t> row_of_file;
  for (const int32_t row : validation.rows) {
    row_of_file.emplace(plain_path(other_folder, of_validation.paths[row]), row);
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
  return lower.ends_with(".csv") || lower.ends_with(".tsv") || lower.ends_with(".txt") ||
         lower.ends_with(".jsonl");
}

std::unique_ptr<Dataset> open_list_dataset(const DatasetOptions& given) {
  const ListFiles files = find_lists(given.directory);
  DatasetOptions options = given;
  options.split = wanted_split(given, files);
  std::vector<FileList> lists = read_lists(files, options);
  if (files.size() == 1) refuse_flag_of_good_rows(lists.front(), options);
  Parts parts = divide_into_splits(lists, files.size() == 1);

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
