#pragma once

#include "data/pipeline/batch.h"
#include "tasks/classification/options.h"

// Mixup and CutMix, as timm does them. The host draws, and the graph mixes.
namespace tic {

// The inputs that MixPairs takes. A graph adds each at most once.
constexpr const char* kImageMixes = "image_mixes";
constexpr const char* kTargetMixes = "target_mixes";

// Those two, or none if mixing is off. A mix depends on one key alone: that of the first example
// of its pair, or of its batch.
NamedTensors mixing_inputs(const MixingOptions& options, const Batch& batch);

}  // namespace tic
