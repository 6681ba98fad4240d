#pragma once

#include "step/step_settings.h"

namespace tic {

std::vector<std::string> loss_names();

// Adds loss_inputs and the targets' mixes, and returns this batch's share, among so many in a step,
// of the sum of the heads' weighted losses. It outputs each head's loss on this batch: weighted for
// a built-in model, as Slim's summaries are, and plain for a model file, as eval's is.
Value add_loss(Graph& graph, const Heads& heads, const StepSettings& settings, int batches);
NamedTensors loss_inputs(const StepOptions& options, const Batch& batch);

}  // namespace tic
