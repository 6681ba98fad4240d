#pragma once

#include <optional>
#include <span>
#include <string>

#include "inference/evaluator.h"
#include "models/pretrained/pretrained.h"
#include "run/options/options.h"

// What eval, predict and export have in common.
namespace tic {

void require_checkpoint_path(const std::string& checkpoint_path);

// True if the checkpoint has moving averages, unless the flag or the model's file says otherwise.
bool uses_averages(const Model& model, const CheckpointReader& checkpoint,
                   std::optional<double> moving_average_decay = {});

// For a run's folder, which means its latest checkpoint.
void log_if_best_scores_higher(const std::string& checkpoint_path, const CheckpointReader& latest);

void log_model(const ModelSpec& spec, const CommonOptions& options, bool use_averages);

// With the classes as stored, and a sigmoid for a binary head. The options have their choices made.
ModelSpec stored_spec(const Pretrained& pretrained, const CommonOptions& options,
                      const DatasetInfo& data);

// Fails for weights that were published without one.
void require_head(const Pretrained& pretrained, const Model& model);

struct LoadedModel {
  ModelSpec spec;  // With the classes as stored.
  Evaluator evaluator;
};

// Puts the checkpoint's weights or averages on the device, and logs which. The options have their
// choices made. An embedding is the last output, and of weights with no head the only one.
LoadedModel load_for_inference(const Pretrained& pretrained, const CommonOptions& options,
                               const DatasetInfo& data, std::optional<double> moving_average_decay,
                               Device& device, bool with_embedding = false);

// The outputs of one row of a batch. `example` is its index, for the error if one is not finite.
HeadOutputs finite_row(const HeadOutputs& batch, int64_t row, int64_t batch_size,
                       const Dataset& dataset, int64_t example);

// The checkpoint's, with the first head's from --labels_file if that is given.
ClassNames stored_class_names(const std::string& labels_file, const Pretrained& pretrained,
                              const ModelSpec& spec);

// Likewise, but one for each logit: classes with no names go by their numbers.
ClassNames class_names_to_print(const std::string& labels_file, const Pretrained& pretrained,
                                const ModelSpec& spec);

}  // namespace tic
