#pragma once

#include "run/options/options.h"

namespace tic {

// Describes whichever of a dataset, a checkpoint and a model are named, or else lists the models.
void inspect(const InspectOptions& options);

// With --preview_file, which takes training's flags in place of the others.
void preview(const InspectOptions& options, const TrainOptions& training);

}  // namespace tic
