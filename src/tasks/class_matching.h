#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/datasets/open_dataset.h"
#include "models/model_spec.h"

namespace tic {

// Classes with no names go by their numbers.
bool are_named(const std::vector<std::string>& names);

struct NameMatch {
  std::vector<int> ids;                // The stored class of each name, or kUnknownLabel.
  std::vector<std::string> unknown;    // Names with no stored class.
  std::vector<std::string> unclaimed;  // Stored classes with no name.
};

// Numbers are matched as numbers, and case and Unicode form are ignored where that is unambiguous.
// With as many names on both sides, a class that one side only numbers is the other's at that
// place.
NameMatch match_names(const std::vector<std::string>& names,
                      const std::vector<std::string>& stored);

std::string list_quoted(const std::vector<std::string>& names);  // For messages.

// How a dataset's classes are numbered in a checkpoint.
struct ClassIds {
  std::vector<int> of_dataset_class;  // The checkpoint's class for each of the dataset's.
  std::vector<std::string> names;     // For each of the checkpoint's.
};

// The --labels_offset that adds or drops one unused class, and so gives the dataset `classes`.
std::optional<int> labels_offset_for(int classes, DatasetOptions options,
                                     const DatasetInfo& dataset);

// For each head, to score a checkpoint whose `stored_names` are empty where it has none. A test
// folder may lack some of its classes. Fails wherever a class could be taken for another.
std::vector<ClassIds> match_classes(const DatasetOptions& options, const DatasetInfo& dataset,
                                    const ClassNames& stored_names, const ModelSpec& spec);

// For each head of a model that is in training on this dataset.
std::vector<ClassIds> same_classes(const DatasetInfo& dataset);

// Whether a head for `stored` would fit `names` by its shape alone.
bool are_as_many_other_classes(const std::vector<std::string>& names,
                               const std::vector<std::string>& stored);

}  // namespace tic
