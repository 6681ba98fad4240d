#pragma once

#include "data/pipeline/batch.h"

// Mixup and CutMix, as timm does them for pairs. The host draws, and the graph mixes.
namespace tic {

// Each alpha is that of a beta distribution. Zero turns its method off.
struct MixingOptions {
  double mixup_alpha = 0;
  double cutmix_alpha = 0;
  double probability = 1;  // That a pair is mixed at all.

  bool is_on() const { return (mixup_alpha > 0 || cutmix_alpha > 0) && probability > 0; }
};

// The inputs that MixPairs takes. A graph adds each at most once.
constexpr const char* kImageMixes = "image_mixes";
constexpr const char* kTargetMixes = "target_mixes";

// Those two, or none if mixing is off. A pair's mix depends on its first example's key alone.
NamedTensors mixing_inputs(const MixingOptions& options, const Batch& batch);

}  // namespace tic
