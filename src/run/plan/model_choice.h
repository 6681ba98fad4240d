#pragma once

#include <optional>

#include "io/checkpoints/checkpoint.h"
#include "models/model.h"
#include "run/options/options.h"
#include "run/train_dir/run_record.h"

// Which model the options mean: a built-in one, a model file, or a run's copy of that file. A
// pipeline config is a model file too.
namespace tic {

// The options hold a model file's Model, so they must outlive it. Call one of the others first.
const Model& model_of(const CommonOptions& options);

// Also names the model in the options, and tells the dataset which labels its heads learn.
void use_model_file(CommonOptions& options, Model model);

// Uses --model_file or --pipeline_config_path, if either is given and no model file is in use yet.
void use_given_model_file(CommonOptions& options);

// Uses the copy that the checkpoint's run kept, in place of any --model_file, which may have moved
// or changed since. False if there is none, or if the options name only a built-in model.
bool use_copy_beside(const CheckpointReader& checkpoint, const std::optional<RunRecord>& record,
                     CommonOptions& options);

// A config's copy has the size that is trained, since the Object Detection API reads no flags.txt.
std::string copy_for_a_run(const ModelFile& file, const ImageSize& size);

}  // namespace tic
