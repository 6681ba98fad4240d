#pragma once

#include <optional>
#include <span>
#include <string>

#include "inference/evaluator.h"
#include "run/options/options.h"

// What eval, predict and export have in common.
namespace tic {

void require_checkpoint_path(const std::string& checkpoint_path);

// Unless the flag says otherwise, wherever the checkpoint has them.
bool uses_averages(const CheckpointReader& checkpoint, std::optional<double> moving_average_decay);

// For a run's folder, which means its latest checkpoint.
void log_if_best_scores_higher(const std::string& checkpoint_path, const CheckpointReader& latest);

void log_model(const Classifier& classifier, const CommonOptions& options, bool use_averages);

struct LoadedModel {
  Classifier classifier;  // With the classes as stored.
  Evaluator evaluator;
};

// Puts the checkpoint's weights or averages on the device, and logs which. The options have their
// choices made.
LoadedModel load_for_inference(const CheckpointReader& checkpoint, const CommonOptions& options,
                               const DatasetInfo& data, std::optional<double> moving_average_decay,
                               Device& device);

// One example's logits, of each head. `example` is its index, for the error if one is not finite.
HeadLogits finite_row(const HeadLogits& batch, int64_t row, const Classifier& classifier,
                      const Dataset& dataset, int64_t example);

}  // namespace tic
