#pragma once

#include <cstdint>
#include <vector>

#include "data/datasets/dataset.h"

namespace tic {

// Each example's label, for the first head. A record that is damaged or has none gives
// kUnknownLabel. No layout reads a picture for this.
std::vector<int32_t> labels_of(const Dataset& dataset);

}  // namespace tic
