#pragma once

#include <functional>

#include "data/datasets/example_history.h"

// Holding a validation split out of the split train.
namespace tic {

struct HoldOutSplit {
  Indices training;
  Indices validation;
};

HoldOutSplit partitioned(int64_t examples, const std::function<bool(int64_t)>& is_held_out);

// Holds out the dataset's hold_out_fraction of each class that has two distinct
// examples or more: at least one, and not all. The choice depends on their contents, and not on
// names, order or seed. Identical examples stay together. What the history has trained on is never
// held out, and what it has held out stays so, unless the fraction is lowered.
HoldOutSplit hold_out(const Dataset& train, const Fingerprints& fingerprints,
                      const ExampleHistory& history = {});

// The hold-out of format version 1, whose runs have no history: by a hash of each picture's path.
HoldOutSplit hold_out_by_path(const Dataset& train);

void log_hold_out(const Dataset& train, const HoldOutSplit& parts);

}  // namespace tic
