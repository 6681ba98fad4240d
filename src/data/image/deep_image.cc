#include "data/image/deep_image.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "data/image/alpha.h"
#include "data/image/upright.h"

namespace tic {
namespace {

// Calls visit(source, share) for each of `from` pixels that overlaps pixel `index` of `to`.
template <typename Visit>
void for_each_overlap(int64_t index, int64_t from, int64_t to, const Visit& visit) {
  const int64_t start = index * from;
  const int64_t end = start + from;
  for (int64_t source = start / to; source * to < end; ++source) {
    const int64_t overlap = std::min(end, (source + 1) * to) - std::max(start, source * to);
    visit(source, static_cast<double>(overlap) / from);
  }
}

}  // namespace

DeepImage black_deep_image(Size size, int channels) {
  check_picture_size(size);
  return {size, channels, std::vector<uint16_t>(size.area() * channels)};
}

Image to_8_bits(const DeepImage& deep, LevelRange range) {
  Image image = black_image(deep.size, deep.channels);
  const uint32_t count = range.high - range.low + 1;
  std::ranges::transform(deep.levels, image.levels.begin(), [&](int level) {
    const uint32_t above_low = std::clamp(level, range.low, range.high) - range.low;
    return static_cast<uint8_t>(above_low * 256 / count);
  });
  if (!has_alpha(deep.channels)) return image;
  for (size_t i = deep.channels - 1; i < deep.levels.size(); i += deep.channels) {
    image.levels[i] = deep.levels[i] >> 8;
  }
  return image;
}

DeepImage upright(DeepImage stored, Orientation orientation) {
  if (orientation == Orientation()) return stored;
  // Turning only moves whole pixels, so each level can pass as two channels of bytes.
  Image bytes = black_image(stored.size, 2 * stored.channels);
  std::memcpy(bytes.levels.data(), stored.levels.data(), bytes.levels.size());
  bytes = upright(bytes, orientation);
  std::memcpy(stored.levels.data(), bytes.levels.data(), bytes.levels.size());
  stored.size = bytes.size;
  return stored;
}

DeepImage shrunk(const DeepImage& deep, Size size) {
  DeepImage result = black_deep_image(size, deep.channels);
  std::vector<double> blended_row(deep.row_length());
  for (int64_t y = 0; y < size.height; ++y) {
    std::ranges::fill(blended_row, 0);
    for_each_overlap(y, deep.size.height, size.height, [&](int64_t source, double share) {
      const uint16_t* row = deep.row(source);
      for (size_t i = 0; i < blended_row.size(); ++i) blended_row[i] += share * row[i];
    });
    uint16_t* to = result.row(y);
    for (int64_t x = 0; x < size.width; ++x) {
      for (int channel = 0; channel < deep.channels; ++channel) {
        double mean = 0;
        for_each_overlap(x, deep.size.width, size.width, [&](int64_t source, double share) {
          mean += share * blended_row[source * deep.channels + channel];
        });
        *to++ = static_cast<uint16_t>(std::lround(mean));
      }
    }
  }
  return result;
}

}  // namespace tic
