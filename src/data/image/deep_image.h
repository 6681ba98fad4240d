#pragma once

#include <cstdint>
#include <vector>

#include "data/image/image.h"
#include "data/image/levels.h"
#include "io/pictures/exif.h"

namespace tic {

// A decoded picture of 16 bits: [height, width, channels], gray or RGB, and perhaps alpha.
struct DeepImage {
  Size size;
  int channels = 0;
  std::vector<uint16_t> levels;

  int64_t row_length() const { return size.width * channels; }
  uint16_t* row(int64_t y) { return levels.data() + y * row_length(); }
  const uint16_t* row(int64_t y) const { return levels.data() + y * row_length(); }
};

// Checks the size before it allocates.
DeepImage black_deep_image(Size size, int channels);

// Levels outside the range are clipped. Alpha keeps its high byte.
Image to_8_bits(const DeepImage& deep, LevelRange range);

DeepImage upright(DeepImage stored, Orientation orientation);

// Each pixel is the mean of the area that it covers. `size` is no larger than the picture.
DeepImage shrunk(const DeepImage& deep, Size size);

}  // namespace tic
