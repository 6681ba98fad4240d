#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/dataset.h"

namespace tic {

struct DatasetOptions {
  std::string directory;  // --dataset_dir
  std::string name;       // --dataset_name. Empty: detect the layout.
  std::string split;      // --dataset_split_name. Empty: test, else validation.
  int labels_offset = 0;  // --labels_offset
  // --validation_fraction. Unset: 0.1 of DIR/<class>/, and none of DIR/train/<class>/.
  std::optional<double> validation_fraction;
  std::string image_key;  // --image_key. Empty: Slim's or TFDS's.
  std::string label_key;  // --label_key. Likewise.
  // --exif_rotation. Unset: for loose files, and not for TFRecords.
  std::optional<bool> exif_rotation;
  // --max_bad_examples. Unset: the command's own default.
  std::optional<int64_t> max_bad_examples;
  // Not a flag. Whether a damaged shard is listed in DatasetInfo::bad_files, and not an error.
  bool lists_bad_files = false;
  // Not a flag. The key or column of each head of a model file. Empty means the dataset's own
  // label, which is that of --label_key, and the only one that --labels_offset applies to.
  std::vector<std::string> head_labels;
};

// One for each head, and so at least one. An empty one means the layout's usual key.
inline std::vector<std::string> label_keys(const DatasetOptions& options) {
  std::vector<std::string> keys = options.head_labels;
  if (keys.empty()) keys.emplace_back();
  for (std::string& key : keys) {
    if (key.empty()) key = options.label_key;
  }
  return keys;
}

// Counts the split's examples and checks their labels. It decodes no pictures.
std::unique_ptr<Dataset> open_dataset(const DatasetOptions& options);

}  // namespace tic
