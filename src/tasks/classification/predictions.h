#pragma once

#include <memory>

#include "tasks/task.h"

namespace tic {

// Prints each picture's likeliest classes as text, JSON lines or CSV.
std::unique_ptr<PredictionWriter> top_classes_writer(const ModelSpec& spec, ClassNames class_names,
                                                     const PredictionFormat& format);

}  // namespace tic
