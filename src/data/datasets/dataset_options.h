#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tic {

struct DatasetOptions {
  std::string directory;  // --dataset_dir
  std::string name;       // --dataset_name. Empty: detect the layout.
  std::string split;      // --dataset_split_name. Empty: test, else validation.
  int labels_offset = 0;  // --labels_offset
  // --validation_fraction. Unset: 0.1 of DIR/<class>/, and none of DIR/train/<class>/.
  std::optional<double> validation_fraction;
  bool holds_out_if_needed = false;  // --hold_out_if_needed
  std::string image_key;             // --image_key. Empty: Slim's or TFDS's.
  std::string label_key;             // --label_key. Likewise.
  std::string label_map_path;        // --label_map_path
  std::string train_records;         // --train_records
  std::string eval_records;          // --eval_records
  std::optional<bool> multi_label;   // --multi_label. Unset: as the labels show.
  // --exif_rotation. Unset: for loose files, and not for TFRecords.
  std::optional<bool> exif_rotation;
  // --max_bad_examples. Unset: the command's own default.
  std::optional<int64_t> max_bad_examples;
  // Not a flag. The flag that chose the split, for messages.
  std::string_view split_flag = "--dataset_split_name";
  // Not a flag. Whether a damaged shard is listed in DatasetInfo::bad_files, and not an error.
  bool lists_bad_files = false;
  // Not a flag. Whether the targets are boxes, as a detector's are.
  bool reads_boxes = false;
  // Not a flag. The key or column of each head of a model file. Empty means the dataset's own
  // label, which is that of --label_key, and the only one that --labels_offset applies to.
  std::vector<std::string> head_labels;
  // Not a flag. What a model file, or the checkpoint's run, says of each head. It may be shorter.
  std::vector<std::optional<bool>> head_multi_label;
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

// Whether the head's label is known to be a list of tags, or known not to be.
inline std::optional<bool> multi_label_of(const DatasetOptions& options, size_t head) {
  if (head < options.head_multi_label.size() && options.head_multi_label[head])
    return options.head_multi_label[head];
  const std::vector<std::string> keys = label_keys(options);
  return keys.size() == 1 || keys[head] == options.label_key ? options.multi_label : std::nullopt;
}

}  // namespace tic
