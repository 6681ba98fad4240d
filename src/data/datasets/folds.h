#pragma once

#include "data/datasets/hold_out.h"

namespace tic {

struct Fold {
  int index = 0;  // From zero.
  int count = 0;
};

// Deals each class's examples out to the folds in turn, and holds this one out. As in hold_out,
// only their contents count, and identical ones stay together. Fails if a fold would be empty.
HoldOutSplit hold_out_fold(const Dataset& train, const Fingerprints& fingerprints, Fold fold);

}  // namespace tic
