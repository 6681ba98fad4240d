#pragma once

#include "run/plan/run_plan.h"

namespace tic {

// The `wanted` tensors, resumed, pretrained or random. Only the chief has any. It closes the
// origin's checkpoint, since one in the V1 format is held in memory.
NamedTensors take_starting_weights(const RunPlan& plan, Origin& origin, const StoredTypes& wanted,
                                   const Cluster& cluster);

}  // namespace tic
