#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/pictures.h"

// Which of a dataset's folders are splits, and which are classes.
namespace tic {

struct SplitFolder {
  fs::path path;
  PicturesByClass pictures;  // From that path.

  std::vector<std::string> class_names() const;  // In byte order.
};

// By split.
using SplitFolders = std::map<std::string, SplitFolder>;

struct PictureFolders {
  SplitFolders splits;              // DIR/<class>/ is the one split `train`, whose path is DIR.
  std::vector<std::string> others;  // Beside the splits, such as a flat test/.

  std::vector<std::string> class_names() const;  // As each split spells them, in byte order.
};

// --label_key=folder:N says that the classes are the folders N levels below --dataset_dir.
std::optional<int> class_level(const DatasetOptions& options);
std::string flag_for_class_level(int64_t level);

// It has no splits if no folder inside the dataset's has a picture.
PictureFolders find_picture_folders(const DatasetOptions& options);

// False for one folder of pictures, or for folders such as train_images/ and test_images/.
bool look_like_classes(const PictureFolders& folders);

// At any depth that a class could have them. It stops at the first.
bool holds_a_picture(const fs::path& folder);

}  // namespace tic
