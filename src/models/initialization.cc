#include "models/initialization.h"

#include <algorithm>

#include "base/error.h"

namespace tic {

std::vector<ModelVariable> variables_of(const ModelSpec& spec,
                                        const InitializationOptions& options) {
  std::vector<ModelVariable> variables = variables_of(spec);
  if (options.zero_residual &&
      std::ranges::none_of(variables, &ModelVariable::scales_residual_branch)) {
    fail_usage(
        "--zero_init_residual needs residual branches that end in a batch norm with a gamma, and "
        "{} has none. Give --zero_init_residual=false",
        spec.model->name);
  }
  for (ModelVariable& variable : variables) {
    if (options.stddev && variable.shape.size() > 1) {
      variable.initializer = truncated_normal(static_cast<float>(*options.stddev));
    }
    if (options.zero_residual && variable.scales_residual_branch) {
      variable.initializer = constant(0);
    }
  }
  return variables;
}

}  // namespace tic
