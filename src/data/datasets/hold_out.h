#pragma once

#include "data/datasets/example_history.h"

// Holding a validation split out of the split train.
namespace tic {

struct Division {
  Indices training;
  Indices validation;
};

// Holds out its share, the dataset's hold_out_fraction, of each class that has two distinct
// examples or more: at least one, and not all. Their contents choose, so no name, order or seed
// does. Identical examples stay together. What the history has trained on is never held out, and
// what it has held out stays so, unless the fraction is lowered.
Division hold_out(const Dataset& train, const Fingerprints& fingerprints,
                  const ExampleHistory& history = {});

// As format version 1 did it, by a hash of each picture's path. Runs of that version recorded no
// more.
Division hold_out_by_path(const Dataset& train);

void log_hold_out(const Dataset& train, const Division& division);

}  // namespace tic
