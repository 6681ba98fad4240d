#include "data/image/upright.h"

#include <algorithm>
#include <utility>

namespace tic {

Size upright_size(Size stored, Orientation orientation) {
  return orientation.transposes ? Size{stored.width, stored.height} : stored;
}

Rect stored_part(Rect part, Size stored, Orientation orientation) {
  if (orientation.transposes) part = {part.left, part.top, {part.size.width, part.size.height}};
  if (orientation.reverses_rows) part.top = stored.height - part.bottom();
  if (orientation.reverses_columns) part.left = stored.width - part.right();
  return part;
}

Image upright(const Image& stored, Orientation orientation) {
  // Where the upright picture starts among the stored levels, and its steps through them.
  const int channels = stored.channels;
  int64_t start = 0;
  int64_t step_down = stored.row_length();
  int64_t step_across = channels;
  if (orientation.reverses_rows) {
    start += (stored.size.height - 1) * step_down;
    step_down = -step_down;
  }
  if (orientation.reverses_columns) {
    start += (stored.size.width - 1) * step_across;
    step_across = -step_across;
  }
  if (orientation.transposes) std::swap(step_down, step_across);

  // In bands of columns, so that a transposition's stored rows stay in the processor's cache.
  constexpr int64_t kBandWidth = 64;
  Image image = black_image(upright_size(stored.size, orientation), channels);
  const auto [height, width] = image.size;
  for (int64_t left = 0; left < width; left += kBandWidth) {
    const int64_t right = std::min(left + kBandWidth, width);
    for (int64_t y = 0; y < height; ++y) {
      uint8_t* to = image.row(y) + left * channels;
      for (int64_t x = left; x < right; ++x) {
        const uint8_t* from = stored.levels.data() + (start + y * step_down + x * step_across);
        for (int channel = 0; channel < channels; ++channel) *to++ = from[channel];
      }
    }
  }
  return image;
}

}  // namespace tic
