#pragma once

#include <memory>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/split_folders.h"

// Loose pictures in DIR/<class>/, or in DIR/<split>/<class>/.
namespace tic {

constexpr const char* kClassFoldersLayout = "class folders";  // Their DatasetInfo::layout.

std::unique_ptr<Dataset> open_class_folders(const DatasetOptions& given, PictureFolders folders);

}  // namespace tic
