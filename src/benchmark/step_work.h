#pragma once

#include "benchmark/measurements.h"
#include "device/target.h"
#include "training/step_settings.h"

namespace tic {

// Counts, and runs nothing. Kernels and bytes are those of the graphs as fused for this target.
// Multiply-adds are those of the plain graphs, and so the same whatever algorithm a kernel uses.
StepWork count_step_work(StepSettings settings, const Subject& subject, Target& target);

}  // namespace tic
