#pragma once

#include "run/plan/weight_source.h"

namespace tic {

// Fails for flags that --cache_features would leave without effect, or that it cannot serve.
void check_cached_features(const TrainOptions& options, const WeightSource& weight_source,
                           const Cluster& cluster);

}  // namespace tic
