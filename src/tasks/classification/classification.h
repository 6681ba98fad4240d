#pragma once

#include <memory>
#include <vector>

#include "tasks/classification/options.h"
#include "tasks/task.h"

namespace tic {

// Each head picks one class for each picture. `class_weights` has a number for each class of the
// first head, or is empty.
std::shared_ptr<const Task> make_classification(const ClassificationOptions& options,
                                                std::vector<float> class_weights = {});

}  // namespace tic
