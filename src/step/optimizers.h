#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/formulas/update_rules.h"

namespace tic {

// Where Slim has the flag, the default is Slim's.
struct OptimizerOptions {
  std::string name = "rmsprop";
  std::optional<double> epsilon;  // Unset: the optimizer's own, like clip_gradient_norm.
  double momentum = 0.9;
  bool use_nesterov = false;
  double rmsprop_momentum = 0.9;
  double rmsprop_decay = 0.9;
  double adam_beta1 = 0.9;
  double adam_beta2 = 0.999;
  double adadelta_rho = 0.95;
  double adagrad_initial_accumulator_value = 0.1;
  double ftrl_learning_rate_power = -0.5;
  double ftrl_initial_accumulator_value = 0.1;
  double ftrl_l1 = 0;
  double ftrl_l2 = 0;
  std::optional<double> clip_gradient_norm;  // Zero: no clipping.

  double chosen_epsilon() const;
};

// An update rule, and its state under the names that TensorFlow's checkpoints give it.
struct Optimizer {
  // One for each trained variable, as <variable>/<name>.
  struct Slot {
    std::string name;
    float initial_value = 0;
  };
  // One for the whole model: base^(steps done + 1).
  struct Power {
    std::string name;
    float base;
  };

  formulas::UpdateRule rule;
  std::vector<Slot> slots;
  std::vector<Power> powers;
  float max_gradient_norm = 0;  // Of all trained variables together. Zero: any.

  bool decouples_decay() const;
  bool has_trust_ratios() const { return std::holds_alternative<formulas::Lamb>(rule); }
};

std::vector<std::string> optimizer_names();
Optimizer make_optimizer(const OptimizerOptions& options);

}  // namespace tic
