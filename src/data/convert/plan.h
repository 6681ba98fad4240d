#pragma once

#include <string>
#include <vector>

#include "data/convert/collection.h"
#include "data/convert/destination.h"
#include "data/convert/named_sets.h"

// Which files a conversion writes.
namespace tic {

// For the wanted splits of the whole set, before anything of it is read.
std::vector<SplitPlan> plan_published_set(const NamedSet& set, const ReadContext& context);

// One for each split. `set` is null for a user's own dataset.
std::vector<SplitPlan> plan_collection(const Collection& collection, const NamedSet* set,
                                       const ConvertOptions& options);

}  // namespace tic
