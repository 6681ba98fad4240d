#pragma once

#include <cstdint>

#include "data/pipeline/batch.h"
#include "step/step_settings.h"

namespace tic {

// Noise with random targets, and the jitter that the preprocessing draws in training.
Batch synthetic_batch(const StepSettings& step, uint64_t key);

}  // namespace tic
