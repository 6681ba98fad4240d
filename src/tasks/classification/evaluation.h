#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tasks/task.h"

namespace tic {

// Its reports give the first head as if it were the only one, and then each head by its name.
std::unique_ptr<Evaluation> start_classification_evaluation(const ModelSpec& spec,
                                                            std::vector<ClassIds> classes);

// As Task::describe_sample. Only an accuracy has an interval.
std::string describe_scored_sample(const Metric& score, int64_t scored, int64_t unscored);

}  // namespace tic
