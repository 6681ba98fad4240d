#pragma once

#include "data/datasets/dataset.h"
#include "io/text/json.h"

namespace tic {

constexpr size_t kMistakesInReport = 24;

// An entry of the report's list of mistakes: where the example is, `details`, and its thumbnail.
ReportJson describe_mistake(const Dataset& split, int64_t index, const ReportJson& details);

}  // namespace tic
