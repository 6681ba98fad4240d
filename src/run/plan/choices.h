#pragma once

#include <string_view>

#include "data/pipeline/pipeline.h"
#include "models/model_spec.h"
#include "run/options/options.h"

// What training and evaluation both make of their common options.
namespace tic {

// Fills in the model, preprocessing, image size and thread counts where they were left open.
// `size_flag` is for messages.
CommonOptions with_choices_made(CommonOptions options, std::string_view size_flag);

// For a command that is given no dataset. One is Slim's background class.
constexpr int kImageNetClasses = 1001;
int stand_in_classes(const CommonOptions& options);  // A config's own, or else ImageNet's.
DatasetInfo stand_in_dataset(int classes = kImageNetClasses);

// These take options whose choices are made. The results must not outlive the options.
ModelSpec training_spec_for(const CommonOptions& options, const DatasetInfo& dataset);
ModelSpec inference_spec_for(const CommonOptions& options, const DatasetInfo& dataset);
InputOptions input_for(const CommonOptions& options);
// Weights for the classes are counted in `training`, if it is given.
StepSettings plan_step(const TrainOptions& options, const DatasetInfo& dataset,
                       const Dataset* training = nullptr);

}  // namespace tic
