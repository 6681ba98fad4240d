#pragma once

#include "runtime/target.h"
#include "step/step_settings.h"
#include "tools/benchmark/measurements.h"

namespace tic {

// Counts, and runs nothing. Kernels and bytes are those of the graphs as fused for this target.
// Multiply-adds are those of the plain graphs, and so the same whatever algorithm a kernel uses.
StepWork count_step_work(StepSettings settings, const Subject& subject, Target& target);

}  // namespace tic
