#pragma once

#include <memory>
#include <string>

#include "models/pretrained/pretrained.h"
#include "run/options/options.h"

namespace tic {

// How every command opens a checkpoint. It downloads and imports as needed, and adds what
// flags.txt and labels.txt say beside it. Then it sets the model, preprocessing and image size that
// `options` leaves open, so it comes before with_choices_made. As trained, its run's copy of a
// model file wins over --model_file, but not over --pipeline_config_path. The input stays
// that of its run. To fine-tune, --model_file wins, and so do the size and preprocessing that it
// states.
Pretrained open_checkpoint(const std::string& checkpoint_path, CommonOptions& options,
                           CheckpointUse use = CheckpointUse::kAsTrained);

// A classifier's tensors also go by the names that they have in a detector's trunk.
CheckpointReader under_the_models_names(const CheckpointReader& checkpoint, const Model& model);

// Gray pictures are decoded to colour, where the checkpoint was trained on that.
std::unique_ptr<Dataset> as_checkpoint_takes_it(std::unique_ptr<Dataset> dataset,
                                                const Pretrained& pretrained,
                                                const CommonOptions& options);

}  // namespace tic
