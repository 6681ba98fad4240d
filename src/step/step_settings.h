#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/model_spec.h"
#include "step/optimizers.h"
#include "step/placement.h"
#include "tasks/tasks.h"

namespace tic {

// Flags that shape a training step. Where unset, the model's own value holds.
struct StepOptions {
  double weight_decay = 0.00004;
  bool decay_all_variables = false;
  std::optional<double> moving_average_decay;  // Unset or zero: keep no averages.
  std::optional<double> dropout_keep_prob;
  std::optional<double> batch_norm_decay;
  bool batch_norm_warmup = true;
  double drop_path_rate = 0;  // Of the last residual block.
  double layer_decay = 1;
  bool keep_frozen_statistics = false;
  int64_t quantize_delay = -1;
  int micro_batches = 1;  // Not a flag: how many each clone accumulates for one update.

  bool keeps_averages() const { return moving_average_decay.value_or(0) != 0; }
  bool quantizes() const { return quantize_delay >= 0; }
};

// All that decides what a step computes. Every clone has the same.
struct StepSettings {
  ModelSpec spec;
  StepOptions options;
  Optimizer optimizer;
  VariableGroups groups;
  Placement placement{};
  std::shared_ptr<const Task> task{};
  std::map<std::string, float> rate_factors{};  // By the variables' names. Empty: all have 1.
  std::map<std::string, TensorType> int8_statistics{};  // What quantized training learns.

  bool scores_averages() const { return options.keeps_averages() && spec.model->scores_averages(); }

  // With only the variables that are on this one of a clone's devices.
  StepSettings part(int device) const;
};

// Training all layers that the spec runs, unless `trainable_scopes` says otherwise.
StepSettings step_for(const ModelSpec& spec, const StepOptions& options = {},
                      const OptimizerOptions& optimizer = {},
                      const std::string& trainable_scopes = "");

}  // namespace tic
