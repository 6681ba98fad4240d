#pragma once

#include "run/options/options.h"

namespace tic {

// Prints the likeliest classes of each picture. If some cannot be read, it fails after the rest.
void predict(PredictOptions options);

}  // namespace tic
