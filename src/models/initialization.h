#pragma once

#include <optional>
#include <vector>

#include "models/model_spec.h"

namespace tic {

// Flags that change how a model's variables start. The defaults change nothing.
struct InitializationOptions {
  std::optional<double> stddev;
  bool zero_residual = false;
};

// The model's variables, with their initializers as the options say.
std::vector<ModelVariable> variables_of(const ModelSpec& spec,
                                        const InitializationOptions& options);

}  // namespace tic
