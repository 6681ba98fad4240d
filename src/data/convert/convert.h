#pragma once

#include "data/convert/options.h"

namespace tic {

// Writes a dataset as shuffled shards, with its label files. Throws StoppedBySignal once it has
// cleared away what it had begun.
void convert(const ConvertOptions& options);

}  // namespace tic
