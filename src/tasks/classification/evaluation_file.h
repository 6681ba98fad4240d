#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "data/datasets/dataset.h"
#include "tasks/classification/scores.h"

namespace tic {

// All that a report shows of an evaluation. Being one file, it is never half of one evaluation and
// half of another. It holds the thumbnails too, so that a report needs no dataset.
std::string evaluation_file(const std::vector<HeadScores>& heads, int64_t bad_examples,
                            const Dataset& dataset, int64_t global_step);

// Whether a file that starts so is an evaluation file.
bool is_evaluation_file(std::string_view start);

}  // namespace tic
