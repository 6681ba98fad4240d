#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tasks/task.h"

namespace tic {

constexpr std::string_view kAccuracy = "accuracy";

// Its reports give the first head as if it were the only one, and then each head by its name.
std::unique_ptr<Evaluation> start_classification_evaluation(const ModelSpec& spec,
                                                            std::vector<ClassIds> classes);

std::string describe_accuracy_sample(double accuracy, int64_t scored, int64_t unscored);

}  // namespace tic
