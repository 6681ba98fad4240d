#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/model_spec.h"
#include "step/optimizers.h"
#include "step/placement.h"
#include "tasks/classification/mixing.h"

namespace tic {

// Flags that shape a training step. Where unset, the model's own value holds.
struct StepOptions {
  double weight_decay = 0.00004;
  double label_smoothing = 0;
  std::optional<double> moving_average_decay;  // Unset or zero: keep no averages.
  std::optional<double> dropout_keep_prob;
  std::optional<double> batch_norm_decay;
  bool batch_norm_warmup = true;
  std::string loss = "softmax";
  double sigmoid_target_threshold = 0;  // Zero: none.
  double drop_path_rate = 0;            // Of the last residual block.
  MixingOptions mixing;
  int rounds = 1;  // Not a flag: the batches whose gradients each clone adds up for one update.
  std::vector<float> class_weights;  // For each class of the first head, or none.

  bool keeps_averages() const { return moving_average_decay.value_or(0) != 0; }
};

// All that decides what a step computes. Every clone has the same.
struct StepSettings {
  Classifier classifier;
  StepOptions options;
  Optimizer optimizer;
  VariableGroups groups;
  Placement placement{};

  // With only the variables that are on this one of a clone's devices.
  StepSettings part(int device) const {
    return {classifier, options, optimizer, placement.groups_on(device, groups), placement};
  }
};

// With every flag at its default, and every layer trained.
inline StepSettings default_step(const Classifier& classifier) {
  const std::vector<ModelVariable> variables = variables_of(classifier);
  return {classifier, StepOptions(), make_optimizer({}),
          group_variables(variables, trained_variables(variables, /*scopes=*/""))};
}

}  // namespace tic
