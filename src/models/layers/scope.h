#pragma once

#include <functional>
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
};

// What the layers of a family have in common. Without a batch norm, a layer has a bias.
struct LayerDefaults {
  Activation activation = kRelu;
  std::optional<BatchNorm> batch_norm;
  Initializer weights = kHeFanIn;
  Initializer biases = constant(0);
  VariableRole weight_role = VariableRole::kDecayed;
  VariableRole bias_role = VariableRole::kUndecayed;
};

// Is told of each value at which a model may be cut, under Slim's name for it.
using EndPointWatcher = std::function<void(std::string_view name, Value value)>;

// A name prefix and layer defaults within a network: Slim's variable_scope and arg_scope in one.
// It is passed by hand, and cheap to copy.
class Scope {
 public:
  explicit Scope(Network& network) : network_(&network) {}

  Scope operator/(std::string_view name) const;
  Scope with(const LayerDefaults& defaults) const;
  Scope watched_by(const EndPointWatcher& watcher) const;  // Which must outlive the scope.

  // Returns x. Model files use these names, so they can never change.
  Value end_point(std::string_view name, Value x) const;

  Value variable(std::string_view name, const Shape& shape, Initializer initializer,
                 VariableRole role) const;

  // Counts one more, and returns its number, from zero.
  int add_residual_block() const { return network_->residual_blocks++; }

  const std::string& name() const { return name_; }
  const LayerDefaults& defaults() const { return defaults_; }
  const std::optional<TrainingMode>& training() const { return network_->training; }
  Graph& graph() const { return network_->graph; }

 private:
  Network* network_;
  std::string name_;
  LayerDefaults defaults_;
  const EndPointWatcher* watcher_ = nullptr;
};

}  // namespace tic
