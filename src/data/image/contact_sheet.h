#pragma once

#include <cstdint>
#include <vector>

#include "data/image/image.h"

namespace tic {

// Pictures of one size, in rows on white, for a person to look at. Small ones are enlarged by a
// whole factor, with no smoothing.
Image sheet_of(const std::vector<Image>& pictures);

int64_t columns_of_sheet(int64_t pictures);

}  // namespace tic
