#pragma once

#include "data/convert/options.h"

namespace tic {

// Writes a dataset as shuffled shards, with its label files. Throws StoppedBySignal after removing
// its unfinished files.
void convert(const ConvertOptions& options);

}  // namespace tic
