#pragma once

#include <cstdint>

#include "base/files.h"
#include "datasets/dataset.h"
#include "training/scores.h"

namespace tic {

// Writes each head's CSV tables, and the file that a report is made from. It makes the folder, and
// replaces each file atomically. For the chief alone. It reads a few pictures of the dataset again.
void write_eval_files(const fs::path& folder, const Evaluation& evaluation, const Dataset& dataset,
                      int64_t global_step);

}  // namespace tic
