#pragma once

#include <optional>

#include "base/files.h"
#include "run/train_dir/validation_scores.h"

// The score of the checkpoint that a run's best/ really holds.
namespace tic {

// Nothing if it holds none, or if a job was killed before it wrote that checkpoint's score.
std::optional<CheckpointScore> read_best_score(const fs::path& train_dir);

// For the checkpoint that it holds now.
void write_best_score(const fs::path& train_dir, const CheckpointScore& score);

// "70 pictures; the 95% interval is 0.7889 to 0.9409". It is Wilson's.
std::string describe_sample(const CheckpointScore& score);

struct Interval {
  double low;
  double high;
};

Interval interval_95(double accuracy, int64_t examples);

}  // namespace tic
