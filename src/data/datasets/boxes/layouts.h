#pragma once

#include <memory>

#include "data/datasets/boxes/file_tree.h"
#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

// The layouts of loose pictures with boxes. Each `holds` reads little, and each `open` needs it to
// be true.
namespace tic {

// An XML file for each picture, beside it or in another folder. The splits are folders, or the
// lists in ImageSets/Main.
bool holds_voc(const FileTree& tree);
std::unique_ptr<Dataset> open_voc(const FileTree& tree, const DatasetOptions& options);

// A JSON file for each split.
bool holds_coco(const FileTree& tree);
std::unique_ptr<Dataset> open_coco(const FileTree& tree, const DatasetOptions& options);

// A text file for each picture, beside it or under labels/, and perhaps a data.yaml.
bool holds_yolo(const FileTree& tree);
std::unique_ptr<Dataset> open_yolo(const FileTree& tree, const DatasetOptions& options);

}  // namespace tic
