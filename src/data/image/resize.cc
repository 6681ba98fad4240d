#include "data/image/resize.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "data/image/antialiased_resize.h"
#include "data/image/resize_rows.h"

namespace tic {
namespace {

// For positions `first` onwards of an axis that is resized from `source_length`.
std::vector<Tap> taps_along(int64_t source_length, int64_t resized_length, int64_t first,
                            int64_t count) {
  // TensorFlow finds positions in float32, and its rounding shows in the weights.
  const float scale = static_cast<float>(source_length) / static_cast<float>(resized_length);
  const auto last = static_cast<int32_t>(source_length - 1);
  std::vector<Tap> taps(count);
  for (int64_t i = std::max<int64_t>(first, 0); i < std::min(first + count, resized_length); ++i) {
    const float position = static_cast<float>(i) * scale;
    const auto below = static_cast<int32_t>(position);
    const float fraction = position - static_cast<float>(below);
    const int32_t above = fraction > 0 ? below + 1 : below;
    taps[i - first] = {std::min(below, last), std::min(above, last), 1 - fraction, fraction};
  }
  return taps;
}

// A source row, resized across. Neighbouring output rows mostly share theirs.
struct ResizedRow {
  int64_t source_y = -1;
  std::vector<float> levels;
};

void load_row(const PaddedRows& source, int64_t y, std::span<const Tap> columns, ResizedRow& row) {
  if (row.source_y == y) return;
  row.source_y = y;
  row.levels.resize(columns.size() * source.channels() + kRowPadding);
  interpolate_horizontal(source[y], source.channels(), columns, row.levels.data());
}

template <typename Level>
void resample_as_tensorflow(const ImageView& image, const Resampling& resampling,
                            std::span<Level> out) {
  const auto& [resized, window, mirror] = resampling;
  const std::vector<Tap> rows =
      taps_along(image.size.height, resized.height, window.top, window.size.height);
  std::vector<Tap> columns =
      taps_along(image.size.width, resized.width, window.left, window.size.width);
  if (mirror) std::ranges::reverse(columns);

  const int64_t row_length = window.size.width * image.channels;
  const PaddedRows source(image);
  ResizedRow low;
  ResizedRow high;
  for (int64_t y = 0; y < window.size.height; ++y) {
    const Tap tap = rows[y];
    if (tap.low != low.source_y && tap.low == high.source_y) std::swap(low, high);
    ResizedRow& second = tap.high == tap.low ? low : high;
    load_row(source, tap.low, columns, low);
    load_row(source, tap.high, columns, second);
    interpolate_vertical(low.levels.data(), second.levels.data(), tap,
                         out.subspan(y * row_length, row_length));
  }
}

template <typename Level>
void resample_to(const ImageView& image, const Resampling& resampling, Interpolation interpolation,
                 std::span<Level> out) {
  ensure(out.size() == resampling.window.size.area() * image.channels,
         "the output holds the window");
  if (interpolation == Interpolation::kTensorFlow) {
    resample_as_tensorflow(image, resampling, out);
  } else {
    std::ranges::copy(resample_antialiased(image, resampling, interpolation).levels, out.begin());
  }
}

}  // namespace

void resample(const ImageView& image, const Resampling& resampling, Interpolation interpolation,
              std::span<float> out) {
  resample_to(image, resampling, interpolation, out);
}

void resample(const ImageView& image, const Resampling& resampling, Interpolation interpolation,
              std::span<uint8_t> out) {
  resample_to(image, resampling, interpolation, out);
}

}  // namespace tic
