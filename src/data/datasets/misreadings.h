#pragma once

#include <string>
#include <vector>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

// Signs that loose pictures were not read as their owner means them.
namespace tic {

// For a stored training split that no run has settled the reading of. It fails if classes are named
// like splits or alike, if other folders could as well be the classes, or if another split has a
// class that this one has no example of. --label_key settles all but the last. A resumed run and a
// checkpoint have their own classes to check the dataset against, and so do not call this.
void refuse_misreadings(const Dataset& train, const DatasetOptions& options);

// Removes from a stored run's classes those that release 0.1.0 made of no class: a second spelling
// of one of the dataset's `names`, or the folder of a flat split.
void drop_misread_classes(std::vector<std::string>& stored, const std::vector<std::string>& names);

}  // namespace tic
