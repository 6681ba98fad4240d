#pragma once

#include <memory>

#include "tasks/task.h"

namespace tic {

std::unique_ptr<Evaluation> start_box_evaluation(const ModelSpec& spec, ClassIds classes);

}  // namespace tic
