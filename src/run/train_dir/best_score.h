#pragma once

#include <optional>

#include "base/files.h"
#include "run/train_dir/validation_scores.h"

// The score of the checkpoint that a run's best/ really holds.
namespace tic {

// Nothing if it holds none, or if a job was killed before it wrote that checkpoint's score.
std::optional<CheckpointScore> read_best_score(const fs::path& train_dir);

// For the checkpoint that best/ holds now.
void write_best_score(const fs::path& train_dir, const CheckpointScore& score);

}  // namespace tic
