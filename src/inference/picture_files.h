#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/datasets/dataset.h"

namespace tic {

// Loose files as a dataset with no labels. Whatever keeps one from being read makes it a bad
// example, since the others' results do not depend on it.
std::unique_ptr<Dataset> open_picture_files(std::vector<std::string> files, bool exif_rotation);

}  // namespace tic
