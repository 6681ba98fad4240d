#pragma once

#include <cstdint>

#include "base/files.h"
#include "data/datasets/dataset.h"
#include "tasks/classification/scores.h"

namespace tic {

// Fails if somebody else's file has the name of one of the first head's. It lets a command refuse
// the folder before the scoring, and not after.
void check_eval_dir(const fs::path& folder);

// Writes each head's CSV tables, and the file that a report is made from. It makes the folder, and
// replaces each file atomically. For the chief alone. It reads a few pictures of the dataset again.
// It writes nothing if any of the names is taken by somebody else's file.
void write_eval_files(const fs::path& folder, const Evaluation& evaluation, const Dataset& dataset,
                      int64_t global_step);

}  // namespace tic
