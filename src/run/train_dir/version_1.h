#pragma once

#include <optional>

#include "run/train_dir/run_record.h"

// What runs of format version 1 did not store, worked out from their datasets.
namespace tic {

// What the run trained on and held out. Version 1 stored no list, and held out by a hash of each
// path, so this repeats that on the run's dataset, or `present` if that has been moved there.
// Nothing if it cannot be known. A --validation_fraction vouches that the names are as they were.
std::optional<ExampleHistory> history_of_version_1(const RunRecord& record,
                                                   const DatasetOptions& present);

// Version 1 wrote no class names where the train_dir was the dataset's folder. Nothing for any
// other run.
std::optional<std::vector<std::string>> class_names_of_version_1(const RunRecord& record);

}  // namespace tic
