#include "models/layers/scope.h"

namespace tic {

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
  network_->variables.push_back({full_name, shape, initializer, role});
  return network_->variable_values.emplace_back(graph().variable(full_name, floats(shape)));
}

}  // namespace tic
