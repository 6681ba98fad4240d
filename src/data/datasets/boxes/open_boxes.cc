#include "data/datasets/boxes/open_boxes.h"

#include <algorithm>

#include "base/folders.h"
#include "data/datasets/boxes/box_records.h"
#include "data/datasets/boxes/layouts.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"

namespace tic {
namespace {

struct BoxLayout {
  bool (*is_in)(const FileTree& tree);
  std::unique_ptr<Dataset> (*open)(const FileTree& tree, const DatasetOptions& options);
};

// Ultralytics' copy of COCO keeps one of COCO's own files, and a folder that was converted to YOLO
// often keeps its XML. Either way, the YOLO files are the newer and the more complete.
constexpr BoxLayout kBoxLayouts[] = {
    {holds_yolo, open_yolo}, {holds_voc, open_voc}, {holds_coco, open_coco}};

// --dataset_dir may name a data.yaml, or one JSON file.
FileTree tree_of(const fs::path& path, Search search) {
  if (is_folder(path)) return find_files_below(path, search);
  return {path.has_parent_path() ? path.parent_path() : ".", {path.filename()}};
}

const BoxLayout* layout_of(const FileTree& tree) {
  const auto* found = std::ranges::find_if(
      kBoxLayouts, [&](const BoxLayout& layout) { return layout.is_in(tree); });
  return found != std::end(kBoxLayouts) ? found : nullptr;
}

void refuse_flags_of_classes(const DatasetOptions& options) {
  const char* flag = nullptr;
  if (!options.name.empty()) flag = "--dataset_name";
  if (!options.label_key.empty()) flag = "--label_key";
  if (options.labels_offset != 0) flag = "--labels_offset";
  if (options.multi_label == true) flag = "--multi_label";
  if (flag != nullptr) fail_usage("{} has no meaning for pictures with boxes. Leave it out", flag);
}

}  // namespace

std::unique_ptr<Dataset> open_boxes(const DatasetOptions& options) {
  refuse_flags_of_classes(options);
  const bool is_a_folder = is_folder(options.directory);
  if (const auto files = is_a_folder ? find_box_records(options) : std::nullopt) {
    return open_box_records(*files, options);
  }
  const FileTree tree = tree_of(options.directory, Search::kEverywhere);
  if (const BoxLayout* layout = layout_of(tree)) return layout->open(tree, options);
  throw MissingDataset(fmt::format(
      "there are no boxes in {}{}. Give --dataset_dir a folder of the Object Detection API's "
      "TFRecords, or of pictures with Pascal VOC's XML, COCO's JSON or YOLO's text files",
      options.directory, is_a_folder ? ", which holds " + describe_contents(tree.top) : ""));
}

bool seems_to_hold_boxes(const std::string& dataset_dir) {
  try {
    if (const auto shards =
            is_folder(dataset_dir) ? list_shards(dataset_dir) : std::vector<std::string>();
        !shards.empty()) {
      return has_only_boxes(fs::path(dataset_dir) / shards.front());
    }
    return layout_of(tree_of(dataset_dir, Search::kUsualFolders)) != nullptr;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace tic
