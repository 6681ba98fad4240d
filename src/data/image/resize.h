#pragma once

#include <cstdint>
#include <span>

#include "data/image/geometry.h"
#include "data/image/image.h"

namespace tic {

// Only the window is computed. `out` is [window height, window width, channels]; bytes are rounded
// to the nearest.
void resample(const ImageView& image, const Resampling& resampling, Interpolation interpolation,
              std::span<float> out);
void resample(const ImageView& image, const Resampling& resampling, Interpolation interpolation,
              std::span<uint8_t> out);

}  // namespace tic
