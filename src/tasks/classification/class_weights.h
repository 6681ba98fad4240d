#pragma once

#include <string>
#include <vector>

#include "data/datasets/dataset.h"

namespace tic {

// From --class_weights: `balanced`, a number for each class, or NAME=NUMBER for some of them.
// Empty, if the flag is.
std::vector<float> class_weights_for(const std::string& flag, const Dataset& dataset);

}  // namespace tic
