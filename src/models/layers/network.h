#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "models/layers/initializer.h"

namespace tic {

enum class VariableRole {
  kDecayed,    // Trainable, and under weight decay.
  kUndecayed,  // Trainable.
  kStatistic,  // A batch norm's moving mean or variance.
  kSetting,    // A number that publishers of weights differ in, and so a checkpoint records.
  kForInt8,    // An activation's range or means. Only a quantized graph has these.
};

constexpr bool is_trainable(VariableRole role) {
  return role == VariableRole::kDecayed || role == VariableRole::kUndecayed;
}

struct ModelVariable {
  std::string name;  // As in Slim's checkpoints.
  Shape shape;
  Initializer initializer;
  VariableRole role;
  float decay_factor = 1;               // Its share of --weight_decay, if it is decayed.
  bool scales_residual_branch = false;  // The gamma of a batch norm that ends such a branch.
  int level = 0;  // For layer-wise decay: from 1 at the first layer up to the heads.
};

// What layers need to train, rather than to infer.
struct TrainingMode {
  Value example_keys;  // int64 [batch], for dropout.
  Value step;          // A float: the number of earlier steps. With no value, it is the first.
  // The minimum rate at which moving statistics follow the batch's. With no value, they stay put.
  Value min_statistics_rate;
  // Where set, these replace the model's own.
  std::optional<double> dropout_keep_prob;
  std::optional<double> batch_norm_decay;
  std::vector<double> drop_path_rates;  // For each residual block in turn, or none.
  std::set<std::string>
      keep_statistics;  // A batch norm whose beta is named here acts as in inference.
};

// A network while its layers are added to a graph.
struct Network {
  Graph& graph;
  std::optional<TrainingMode> training;
  std::vector<ModelVariable> variables;
  Values variable_values;  // In the same order.
  int residual_blocks = 0;
};

}  // namespace tic
