#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/files.h"
#include "data/datasets/open_dataset.h"
#include "data/datasets/pictures.h"

// Loose pictures in DIR/<class>/, or in DIR/<split>/<class>/.
namespace tic {

constexpr const char* kClassFoldersLayout = "class folders";  // Their DatasetInfo::layout.

struct SplitFolder {
  fs::path path;
  PicturesByClass pictures;
};

// By split. DIR/<class>/ is the one split `train`, whose path is DIR.
using SplitFolders = std::map<std::string, SplitFolder>;

// Empty if no folder inside `directory` has a picture.
SplitFolders find_split_folders(const fs::path& directory);

// False for one folder of pictures, or for folders such as train_images/ and test_images/.
bool look_like_classes(const SplitFolders& splits);

std::unique_ptr<Dataset> open_class_folders(const DatasetOptions& options, SplitFolders splits);

}  // namespace tic
