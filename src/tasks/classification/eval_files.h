#pragma once

#include <cstdint>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "tasks/classification/scores.h"

namespace tic {

// Fails if somebody else's file has the name of one of the first head's files.
void check_eval_files(const fs::path& folder);

// Each head's CSV tables, and the file that a report is made from.
void write_eval_files(const fs::path& folder, const std::vector<HeadScores>& heads,
                      int64_t bad_examples, const Dataset& dataset, int64_t global_step);

}  // namespace tic
