#pragma once

#include "data/datasets/dataset.h"
#include "data/image/levels.h"

namespace tic {

// Sets what `options` leaves open, from an evenly spaced sample of the split that is trained on.
//
// The range is what its 16-bit pictures use, apart from hot or dead pixels and odd frames. It is
// the whole range if there are none, or if they use more than 14 bits' worth. Alpha is composited,
// unless the split has transparent pictures and drops their alpha, so that the weights never see
// it.
LevelOptions choose_levels(LevelOptions options, const Dataset& training);

}  // namespace tic
