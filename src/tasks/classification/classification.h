#pragma once

#include <memory>
#include <vector>

#include "tasks/classification/options.h"
#include "tasks/task.h"

namespace tic {

// Each head gives a picture one class, or any number of tags. `class_weights` has a number for each
// class of the first head, or is empty.
std::shared_ptr<const Task> make_classification(const ClassificationOptions& options,
                                                std::vector<float> class_weights = {});

}  // namespace tic
