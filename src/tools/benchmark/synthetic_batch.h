#pragma once

#include <cstdint>

#include "data/pipeline/batch.h"
#include "models/model_spec.h"

namespace tic {

// Noise with random labels, and the jitter that the preprocessing draws in training.
Batch synthetic_batch(const Classifier& classifier, uint64_t key);

}  // namespace tic
