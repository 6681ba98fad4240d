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

// With unused classes added, if the model's config has more. The API's checkpoints then fit.
std::unique_ptr<Dataset> with_the_models_classes(std::unique_ptr<Dataset> dataset,
                                                 const Model& model);

// A split may list fewer classes than training does, or in another order. Fails if it has others.
std::unique_ptr<Dataset> in_the_classes_of(const DatasetInfo& training,
                                           std::unique_ptr<Dataset> split);

}  // namespace tic
