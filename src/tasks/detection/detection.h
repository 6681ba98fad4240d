#pragma once

#include <memory>

#include "tasks/task.h"

namespace tic {

// The model finds objects, and gives each a box and a class. It must have a Detector. The task's
// steps are for the spec's image size.
std::shared_ptr<const Task> make_detection(const ModelSpec& spec);

}  // namespace tic
