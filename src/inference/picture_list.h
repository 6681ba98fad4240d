#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/datasets/dataset.h"

namespace tic {

// Loose files as a dataset with no targets. Whatever keeps one from being read makes it a bad
// example, since the others' results do not depend on it.
std::unique_ptr<Dataset> open_picture_files(std::vector<std::string> files, bool exif_rotation);

struct PictureList {
  std::vector<std::string> files;     // They may not exist, or not be pictures.
  std::vector<std::string> problems;  // One for each folder that gave nothing.
};

// Each input is a file, a folder to search, or "-" for a list of those on standard input. No inputs
// also mean that list, unless it would have to be typed.
PictureList list_pictures(std::vector<std::string> inputs);

}  // namespace tic
