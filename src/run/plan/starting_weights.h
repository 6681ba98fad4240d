#pragma once

#include "run/plan/run_plan.h"

namespace tic {

// The `wanted` tensors, resumed, pretrained or random. Only the chief has any. Closes the source's
// checkpoint, since one in the V1 format is held in memory.
NamedTensors take_starting_weights(const RunPlan& plan, WeightSource& weight_source,
                                   const StoredTypes& wanted, const Cluster& cluster);

}  // namespace tic
