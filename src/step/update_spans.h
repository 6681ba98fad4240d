#pragma once

#include <string>
#include <vector>

#include "graph/ops/update.h"
#include "step/step_settings.h"

namespace tic {

// Trained variables that lie end to end and share a learning rate and a decay, so that one kernel
// updates them. Without layer-wise decay, that is all of them.
struct UpdateSpan {
  std::string name;   // As a flat variable.
  size_t offset = 0;  // In bytes, within all that are trained.
  float rate_factor = 1;
  int64_t length = 0;
  int64_t undecayed = 0;   // So many of the first values have no weight decay.
  float decay_factor = 0;  // Of the others.
  std::vector<Span> variables;

  TensorType type() const { return floats({length}); }
};

std::vector<UpdateSpan> update_spans(const StepSettings& settings);

}  // namespace tic
