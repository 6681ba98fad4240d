#include "models/layers/scope.h"

#include <algorithm>
#include <ranges>

namespace tic {
namespace {

// If the value comes straight from a batch norm, with no activation, what that takes as its gamma.
std::optional<Port> gamma_of(Value normalized) {
  const std::vector<Node>& nodes = normalized.graph->nodes();
  const Node& last = nodes[normalized.port.node];
  const auto* affine = last.op.as<Affine>();
  if (affine == nullptr || affine->activation != kLinear) return std::nullopt;
  const Node& coefficients = nodes[last.inputs[1].node];
  if (coefficients.op.as<BatchNormCoefficients>() == nullptr) return std::nullopt;
  return coefficients.inputs[2];
}

}  // namespace

Scope Scope::operator/(std::string_view name) const {
  Scope inner = *this;
  if (!name_.empty()) inner.name_ += '/';
  inner.name_ += name;
  return inner;
}

Scope Scope::with(const LayerDefaults& defaults) const {
  Scope changed = *this;
  changed.defaults_ = defaults;
  return changed;
}

Value Scope::variable(std::string_view name, const Shape& shape, Initializer initializer,
                      VariableRole role) const {
  const std::string full_name = (*this / name).name();
  network_->variables.push_back({full_name, shape, initializer, role, defaults_.decay_factor});
  return network_->variable_values.emplace_back(graph().variable(full_name, floats(shape)));
}

int Scope::add_residual_block(Value branch) const {
  const auto gamma = std::ranges::find(network_->variable_values, gamma_of(branch), &Value::port);
  if (gamma != network_->variable_values.end()) {
    network_->variables[gamma - network_->variable_values.begin()].scales_residual_branch = true;
  }
  return network_->residual_blocks++;
}

void Scope::end_level() const {
  const auto newest_first = std::views::reverse(network_->variables);
  const auto earlier = std::ranges::find_if(newest_first, &ModelVariable::level);
  const std::ranges::subrange own(newest_first.begin(), earlier);
  const bool has_weights =
      std::ranges::any_of(own, [](const auto& variable) { return variable.shape.size() > 1; });
  const int level = earlier == newest_first.end() ? 1 : earlier->level + (has_weights ? 1 : 0);
  for (ModelVariable& variable : own) variable.level = level;
}

}  // namespace tic
