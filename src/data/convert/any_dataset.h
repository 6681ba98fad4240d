#pragma once

#include "data/convert/collection.h"

namespace tic {

// Every wanted split of a dataset in any layout that training reads.
Collection read_any_dataset(const ReadContext& context, const fs::path& source);

}  // namespace tic
