#pragma once

#include <memory>

#include "tasks/task.h"

namespace tic {

// Gives boxes in the picture's pixels, as text, CSV or JSON.
std::unique_ptr<PredictionWriter> boxes_writer(const ModelSpec& spec,
                                               std::vector<std::string> class_names,
                                               const PredictionFormat& format);

}  // namespace tic
