#pragma once

#include "models/layers/scope.h"
#include "models/model_files/entry.h"

// The keys activation, batch_norm and initializer: of one layer, or as the defaults of many.
namespace tic {

// Users' files rest on these, so they can never change.
constexpr BatchNorm kFileBatchNorm{.decay = 0.99, .epsilon = 0.001F};
constexpr LayerDefaults kFileDefaults{
    .activation = kRelu, .batch_norm = kFileBatchNorm, .weights = kHeFanIn};

// With those of the three keys that the map has.
LayerDefaults overridden(LayerDefaults defaults, const Entry& map);

// With those under the map's key `defaults`, if it has one.
LayerDefaults with_defaults_of(const LayerDefaults& outer, const Entry& map);

// With the map's decay, epsilon and gamma.
BatchNorm overridden(BatchNorm norm, const Entry& map);

}  // namespace tic
