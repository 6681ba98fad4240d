#pragma once

#include <optional>

#include "run/train_dir/run_record.h"

// What runs of format version 1 did not store, worked out from their datasets.
namespace tic {

// What the run trained on and held out. It stored no list, and divided by a hash
// of each path, so this divides its dataset again, or `present` if that has been moved there.
// Nothing if it cannot be known. A --validation_fraction vouches that the names are as they were.
std::optional<ExampleHistory> history_of_version_1(const RunRecord& record,
                                                   const DatasetOptions& present);

// It wrote no names into a dataset's own folder. Nothing for any other run.
std::optional<std::vector<std::string>> class_names_of_version_1(const RunRecord& record);

}  // namespace tic
