#pragma once

#include <optional>

#include "data/datasets/folds.h"
#include "run/train_dir/run_record.h"

// The folder of a cross-validation, which has a run for each fold.
namespace tic {

fs::path folder_of(Fold fold, const fs::path& train_dir);

// That of a fold that has saved a checkpoint, and of the first fold if it has.
std::optional<RunRecord> record_of_a_fold(const fs::path& train_dir);

// An ordinary run would train a fold on its held-out pictures, or write over the results.
void refuse_cross_validations_folder(const fs::path& train_dir);

}  // namespace tic
