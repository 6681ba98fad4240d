#pragma once

#include "data/image/geometry.h"
#include "data/image/image.h"

namespace tic {

// Pillow's resize, horizontal and then vertical, with one of its filters. Only the window is
// computed.
Image resample_antialiased(const ImageView& image, const Resampling& resampling,
                           Interpolation interpolation);

}  // namespace tic
