#pragma once

#include "data/convert/collection.h"

namespace tic {

// Every wanted split of a dataset in any layout that training reads.
Collection read_any_dataset(const Reading& reading, const fs::path& source);

}  // namespace tic
