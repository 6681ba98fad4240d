#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

// Alpha is the last of two or four channels, in levels of 8 or 16 bits.
namespace tic {

constexpr bool has_alpha(int channels) { return channels % 2 == 0; }

// Removes the alpha of an Image or a DeepImage, if it has any. Where it `composites`, the
// background shows through.
template <typename Picture>
Picture without_alpha(Picture picture, bool composites, uint32_t background) {
  if (!has_alpha(picture.channels)) return picture;
  using Level = decltype(picture.levels)::value_type;
  constexpr uint32_t kOpaque = std::numeric_limits<Level>::max();
  const int colours = picture.channels - 1;
  const Level* from = picture.levels.data();
  Level* to = picture.levels.data();
  for (int64_t pixel = 0; pixel < picture.size.area(); ++pixel, from += colours + 1) {
    const uint32_t alpha = composites ? from[colours] : kOpaque;
    const uint32_t behind = background * (kOpaque - alpha) + kOpaque / 2;
    for (int colour = 0; colour < colours; ++colour) {
      *to++ = static_cast<Level>((from[colour] * alpha + behind) / kOpaque);
    }
  }
  picture.channels = colours;
  picture.levels.resize(picture.size.area() * colours);
  return picture;
}

// For files whose colours are stored multiplied by their alpha.
template <typename Level>
void unpremultiply(std::vector<Level>& levels, int channels) {
  constexpr uint32_t kOpaque = std::numeric_limits<Level>::max();
  for (size_t pixel = 0; pixel < levels.size(); pixel += channels) {
    const uint32_t alpha = levels[pixel + channels - 1];
    for (size_t i = pixel; alpha != 0 && i < pixel + channels - 1; ++i) {
      levels[i] = static_cast<Level>(std::min((levels[i] * kOpaque + alpha / 2) / alpha, kOpaque));
    }
  }
}

}  // namespace tic
