#pragma once

#include "tasks/classification/head_kind.h"

namespace tic {

std::unique_ptr<HeadEvaluation> start_tag_evaluation(std::vector<std::string> tag_names);

}  // namespace tic
