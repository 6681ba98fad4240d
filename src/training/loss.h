#pragma once

#include "training/step_settings.h"

namespace tic {

// Adds the inputs that label_inputs gives, and returns this batch's share, among so many in a step,
// of the sum of the heads' weighted losses. It outputs each head's loss on this batch: weighted for
// a built-in model, as Slim's summaries are, and plain for a model file, as eval's is.
Value add_loss(Graph& graph, const Heads& heads, const StepSettings& settings, int batches);
NamedTensors label_inputs(const Batch& batch);

}  // namespace tic
