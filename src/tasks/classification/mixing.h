#pragma once

#include "data/pipeline/batch.h"
#include "tasks/classification/options.h"

// Mixup and CutMix, as timm does them for pairs. The host draws, and the graph mixes.
namespace tic {

// The inputs that MixPairs takes. A graph adds each at most once.
constexpr const char* kImageMixes = "image_mixes";
constexpr const char* kTargetMixes = "target_mixes";

// Those two, or none if mixing is off. A pair's mix depends on its first example's key alone.
NamedTensors mixing_inputs(const MixingOptions& options, const Batch& batch);

}  // namespace tic
