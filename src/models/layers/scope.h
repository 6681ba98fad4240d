#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "graph/ops/normalization.h"
#include "models/layers/network.h"

namespace tic {

struct BatchNorm {
  double decay;
  float epsilon;
  bool has_gamma = true;
  bool keeps_statistics = false;  // Whether it acts in training as it does in inference.
};

// What the layers of a family have in common. Without a batch norm, a layer has a bias.
struct LayerDefaults {
  Activation activation = kRelu;
  std::optional<BatchNorm> batch_norm;
  Initializer weights = kHeFanIn;
  Initializer biases = constant(0);
  VariableRole weight_role = VariableRole::kDecayed;
  VariableRole bias_role = VariableRole::kUndecayed;
  // Slim's MobileNets leave these few alone.
  VariableRole depthwise_role = VariableRole::kUndecayed;
  float decay_factor = 1;  // The share of --weight_decay that its decayed variables get.
};

// A name prefix and layer defaults within a network: Slim's variable_scope and arg_scope in one.
// It is passed by hand, and cheap to copy.
class Scope {
 public:
  explicit Scope(Network& network) : network_(&network) {}

  Scope operator/(std::string_view name) const;
  Scope with(const LayerDefaults& defaults) const;

  Value variable(std::string_view name, const Shape& shape, Initializer initializer,
                 VariableRole role) const;

  // Counts one more, and returns its number, from zero.
  int add_residual_block(Value branch) const;

  // Gives the variables since the last call their level. With only vectors among them, such as a
  // last norm's, it is that of the variables before.
  void end_level() const;

  const std::string& name() const { return name_; }
  const LayerDefaults& defaults() const { return defaults_; }
  const std::optional<TrainingMode>& training() const { return network_->training; }
  Graph& graph() const { return network_->graph; }

 private:
  Network* network_;
  std::string name_;
  LayerDefaults defaults_;
};

}  // namespace tic
