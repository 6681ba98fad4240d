#include "data/datasets/stored_split.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/boxes/open_boxes.h"
#include "data/datasets/class_folders.h"
#include "data/datasets/idx_dataset.h"
#include "data/datasets/list_dataset.h"
#include "data/datasets/list_files.h"
#include "data/datasets/record_dataset.h"
#include "data/datasets/record_layouts.h"
#include "data/datasets/shared_dataset.h"
#include "data/datasets/splits.h"
#include "data/datasets/unread_formats.h"

namespace tic {
namespace {

void require_folder(const std::string& directory) {
  if (is_folder(directory)) return;
  if (directory.empty()) {
    fail_usage(
        "--dataset_dir is required. Give a folder of TFRecords, class folders or idx files, or a "
        "CSV list");
  }
  if (is_file(directory)) {
    refuse_unread_formats(directory);
    fail(
        "--dataset_dir={} is a file. Give its folder, or unpack it if it is an archive. A list of "
        "pictures must be saved as .csv, .tsv, .txt or .jsonl",
        directory);
  }
  fail("--dataset_dir={} does not exist, or cannot be reached. Check the path", directory);
}

// Class folders and idx files have one label, which every head then learns.
void refuse_other_labels(const DatasetOptions& options, std::string_view layout) {
  for (const std::string& label : options.head_labels) {
    if (label.empty()) continue;
    fail(
        "a head of the model file learns the label {}, but {} holds {}, which have only one. List "
        "the pictures in a CSV file with a column {}, or remove the head's label",
        label, options.directory, layout, label);
  }
}

// Pictures may lie in folders by class, and be listed too. The folders win unless a column is
// named.
std::unique_ptr<Dataset> open_loose_pictures(const DatasetOptions& options) {
  const bool may_be_listed = !class_level(options);
  const std::vector<std::string> lists =
      may_be_listed ? lists_in(options.directory) : std::vector<std::string>();
  const auto has_lists = [&](std::string_view split) {
    return may_be_listed && (!lists.empty() || has_list_in_split_folder(options.directory, split));
  };
  const bool names_a_column =
      std::ranges::any_of(label_keys(options), [](auto& key) { return !key.empty(); });
  if (names_a_column && has_lists("train")) return open_list_dataset(options);

  PictureFolders folders = find_picture_folders(options);
  if (!look_like_classes(folders) && has_lists("")) return open_list_dataset(options);
  if (folders.splits.empty()) return nullptr;
  if (!lists.empty()) {
    log_info("The folders in {} are taken as the classes. To read a list instead: --dataset_dir={}",
             options.directory,
             shell_quoted((fs::path(options.directory) / lists.back()).string()));
  }
  refuse_other_labels(options, kClassFoldersLayout);
  return for_heads(open_class_folders(options, std::move(folders)), label_keys(options).size());
}

std::unique_ptr<Dataset> open_detected(const DatasetOptions& options) {
  if (holds_idx_files(options.directory)) {
    refuse_other_labels(options, "idx files");
    return for_heads(open_idx_dataset(options), label_keys(options).size());
  }
  if (const auto files = detect_record_files(options.directory, options.split)) {
    return open_record_dataset(options, *files);
  }
  if (std::unique_ptr<Dataset> shards = open_tar_shards(options)) return shards;
  if (std::unique_ptr<Dataset> pictures = open_loose_pictures(options)) return pictures;
  refuse_unread_formats(options.directory);
  throw MissingDataset(fmt::format(
      "there is no dataset in {}, which holds {}. Give --dataset_dir a folder with pictures in "
      "<class>/ or <split>/<class>/, with TFRecords such as train-* or "
      "<name>_train_*.tfrecord, with MNIST's idx files, or with a list such as train.csv",
      options.directory, describe_contents(options.directory)));
}

std::unique_ptr<Dataset> open_classes(const DatasetOptions& options) {
  if (options.name.empty() && is_file(options.directory)) {
    if (is_named_as_a_list(options.directory)) return open_list_dataset(options);
    if (std::unique_ptr<Dataset> shard = open_tar_shards(options)) return shard;
  }
  require_folder(options.directory);
  return options.name.empty() ? open_detected(options) : open_named_records(options);
}

std::unique_ptr<Dataset> open_any_layout(const DatasetOptions& options) {
  if (options.reads_boxes) {
    if (!is_file(options.directory)) require_folder(options.directory);
    return open_boxes(options);
  }
  if (!options.label_map_path.empty() || !options.train_records.empty() ||
      !options.eval_records.empty()) {
    fail_usage(
        "--label_map_path, --train_records and --eval_records are for a detector. Give "
        "--pipeline_config_path or --recipe=detect, or leave them out");
  }
  try {
    return open_classes(options);
  } catch (const Error& error) {
    if (!options.label_key.empty() || !seems_to_hold_boxes(options.directory)) throw;
    fail("{}. It seems to hold boxes: to train a detector on them, give --recipe=detect",
         error.what());
  }
}

}  // namespace

std::unique_ptr<Dataset> open_stored_split(const DatasetOptions& options) {
  std::unique_ptr<Dataset> dataset = shareable(open_any_layout(options));
  for (size_t head = 0; head < dataset->info().targets.size(); ++head) {
    if (multi_label_of(options, head) == true) dataset = as_multi_label(std::move(dataset), head);
  }
  return dataset;
}

}  // namespace tic
