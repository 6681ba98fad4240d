#pragma once

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/split_folders.h"

namespace tic {

// Beside splits in class folders, a flat one such as val/images/ may have a list: inside it, or
// named after it in the dataset's folder. If that list gives the other splits' classes, this moves
// the folder from `others` to `splits`. With no labels it is no split.
void label_flat_splits(const DatasetOptions& options, PictureFolders& folders);

}  // namespace tic
