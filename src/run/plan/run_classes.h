#pragma once

#include <memory>

#include "run/options/options.h"
#include "run/plan/weight_source.h"

namespace tic {

// A resumed run keeps its classes and their order, however the dataset now spells and sorts them.
// Fails if one has come or gone. All workers call it together.
std::unique_ptr<Dataset> in_the_runs_classes(std::unique_ptr<Dataset> dataset,
                                             const TrainOptions& options,
                                             const WeightSource& weight_source,
                                             const Cluster& cluster);

// A new run with this one's flags, which starts from its weights.
std::string command_to_carry_weights_over(const TrainOptions& options);

}  // namespace tic
