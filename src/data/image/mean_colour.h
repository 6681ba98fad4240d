#pragma once

#include "data/image/image.h"
#include "data/image/preprocessing.h"

namespace tic {

// The colour that reaches the network as zeros.
Colour mean_colour(const Canvas& canvas, const Preprocessing& preprocessing);

}  // namespace tic
