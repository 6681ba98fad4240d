#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "run/train_dir/validation_scores.h"

// The lines of a run's two files of figures.
namespace tic {

constexpr std::string_view kMetricsFile = "metrics.jsonl";
constexpr std::string_view kValidationFile = "validation.jsonl";

struct HeadLoss {
  std::string name;
  double loss = 0;  // Unweighted, on the first clone's batch.
};

// Of a job with several workers, since the last logged step.
struct Communication {
  double share = 0;  // Of the time, that went to waiting for all-reduces and for each other.
  std::optional<int> straggler;
  std::string straggler_name;
};

// A line of metrics.jsonl.
struct StepMetrics {
  int64_t step = 0;  // How many are done, this one included.
  double loss = 0;
  double learning_rate = 0;
  double epoch = 0;               // True passes over the data.
  int64_t steps = 1;              // Since the last metrics. Only a GPU's may be several.
  double seconds = 0;             // The mean of those steps.
  double images_per_second = 0;   // Since the last logged step.
  double input_wait_seconds = 0;  // The part of `seconds` that went to waiting for input.
  double input_wait_share = 0;    // Of the steps' time, since the last logged step.
  std::vector<HeadLoss> heads;    // Of a model file.
  std::optional<Communication> communication;  // At logged steps.
};

std::string json_line(const StepMetrics& metrics);
std::string json_line(const ValidationMetrics& metrics);

// False where somebody else's file has that name, such as a dataset's own validation.jsonl.
bool is_free_for_metrics(const fs::path& file);
bool is_free_for_validations(const fs::path& file);

// Of the run in `folder`, as it was after `step`. Validations up to `since_step` were of other
// data, and count only as done.
ValidationHistory read_validation_history(const fs::path& folder, int64_t step, int64_t since_step);

std::optional<CheckpointScore> read_validation_score(const fs::path& folder, int64_t step);

// Of a JSON object in one of a run's files. Throws if it has none of kScoreNames.
Metric score_in(const nlohmann::json& object);

}  // namespace tic
