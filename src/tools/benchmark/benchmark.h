#pragma once

#include "run/options/options.h"

namespace tic {

// Times the training step, and says whether that speed is to be expected. It writes no files.
// May throw RestartNeeded.
void benchmark(BenchmarkOptions options);

}  // namespace tic
