#pragma once

#include <optional>
#include <string>

#include "tasks/task.h"

// What every task's results say of the examples that they rest on.
namespace tic {

// "70 pictures", or "68 of 70 pictures".
std::string describe_count(int64_t scored, int64_t unscored);

// How many of the scored examples the run has trained on, and the score of the others, if that is
// defined.
struct TrainedPart {
  int64_t examples = 0;
  std::optional<double> score_of_others;
};

void log_sample(const Evaluation& evaluation, const std::string& sample,
                const TrainedPart& trained);

// The first keys of `eval --json`.
ReportJson start_json_report(const Evaluation& evaluation, const Coverage& coverage,
                             const TrainedPart& trained, int64_t global_step);

// The first keys of kEvaluationFile.
ReportJson start_evaluation_file(const Evaluation& evaluation, const Dataset& split,
                                 int64_t global_step);

void add_metrics(const HeadMetrics& head, ReportJson& json);

}  // namespace tic
