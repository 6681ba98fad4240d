#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/open_dataset.h"
#include "pretrained/pretrained.h"
#include "training/classifier.h"

namespace tic {

// Classes with no names go by their numbers.
bool are_named(const std::vector<std::string>& names);

// How a dataset's classes are numbered in a checkpoint.
struct ClassIds {
  std::vector<int> of_label;       // The checkpoint's class for each of the dataset's.
  std::vector<std::string> names;  // For each of the checkpoint's.
};

// The --labels_offset that adds or drops one unused class, and so gives the dataset `classes`.
std::optional<int> labels_offset_for(int classes, DatasetOptions options,
                                     const DatasetInfo& dataset);

// Goes by name where the checkpoint has all the dataset's names, so that a test folder
// may lack some classes. Otherwise by number.
ClassIds match_classes(const DatasetOptions& options, const DatasetInfo& dataset,
                       const Pretrained& pretrained, const Classifier& classifier, size_t head);

}  // namespace tic
