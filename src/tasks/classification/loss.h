#pragma once

#include <vector>

#include "tasks/classification/options.h"
#include "tasks/task.h"

namespace tic {

// The graph's input for the first head's class weights.
constexpr const char* kClassWeights = "class_weights";

// Adds the inputs for the labels, their mixes and any class weights. Each head's own loss is
// weighted for a built-in model, as Slim's summaries are, and plain for a model file, as eval's is.
Losses add_classification_loss(const ClassificationOptions& options, bool has_class_weights,
                               const ModelSpec& spec, const Values& logits, int batches);

// What feeds the inputs for the labels.
NamedTensors target_inputs(const ClassificationOptions& options, const ModelSpec& spec,
                           const Batch& batch);

}  // namespace tic
