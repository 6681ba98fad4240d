#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "run/train_dir/validation_scores.h"
#include "training/step_log.h"

// The lines of a run's two files of figures.
namespace tic {

constexpr std::string_view kMetricsFile = "metrics.jsonl";
constexpr std::string_view kValidationFile = "validation.jsonl";

std::string json_line(const StepMetrics& metrics);
std::string json_line(const ValidationMetrics& metrics);

// False where somebody else's file has that name, such as a dataset's own validation.jsonl.
bool is_free_for_metrics(const fs::path& file);
bool is_free_for_validations(const fs::path& file);

// Of the run in `folder`, as it was after `step`. Validations up to `since_step` were of other
// data, and count only as done.
ValidationHistory read_validation_history(const fs::path& folder, int64_t step, int64_t since_step);

std::optional<CheckpointScore> read_validation_score(const fs::path& folder, int64_t step);

}  // namespace tic
