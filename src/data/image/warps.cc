#include "data/image/warps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

namespace tic {
namespace {

// One coordinate in the source, from both in the output. Pixels have their centres at halves.
struct Coordinate {
  double per_x = 0;
  double per_y = 0;
  double offset = 0;

  double at(double x, double y) const { return per_x * x + per_y * y + offset; }
};

// The pixels around a point of an axis, half of them on either side. The edge's pixel stands in for
// those beyond it.
template <int kTaps>
struct Neighbours {
  Neighbours(double point, int64_t length) {
    const double before = std::floor(point - 0.5);
    fraction = point - 0.5 - before;
    for (int tap = 0; tap < kTaps; ++tap) {
      const int64_t place = static_cast<int64_t>(before) + 1 - kTaps / 2 + tap;
      places[tap] = std::clamp<int64_t>(place, 0, length - 1);
    }
  }

  std::array<int64_t, kTaps> places;
  double fraction;  // Of the way between the middle two.
};

double between(const std::array<double, 2>& levels, double fraction) {
  return levels[0] + (levels[1] - levels[0]) * fraction;
}

// Keys's cubic. Pillow warps with a slope of -1, though it resizes with -0.5.
double between(const std::array<double, 4>& levels, double fraction) {
  const auto [a, b, c, d] = levels;
  const double square = 2 * (a - b) + c - d;
  const double cube = b - a - c + d;
  return b + fraction * (c - a + fraction * (square + fraction * cube));
}

// Pillow rounds down.
template <int kChannels, int kTaps>
void interpolate(const Image& source, double x, double y, uint8_t* out) {
  const Neighbours<kTaps> columns(x, source.size.width);
  const Neighbours<kTaps> rows(y, source.size.height);
  for (int channel = 0; channel < kChannels; ++channel) {
    std::array<double, kTaps> of_rows;
    for (int i = 0; i < kTaps; ++i) {
      const uint8_t* row = source.row(rows.places[i]) + channel;
      std::array<double, kTaps> levels;
      for (int j = 0; j < kTaps; ++j) levels[j] = row[columns.places[j] * kChannels];
      of_rows[i] = between(levels, columns.fraction);
    }
    out[channel] = static_cast<uint8_t>(std::clamp(between(of_rows, rows.fraction), 0.0, 255.0));
  }
}

template <int kChannels, int kTaps>
void warp_with(const Canvas& canvas, Coordinate source_x, Coordinate source_y, Colour fill) {
  const Image source = copy_of(canvas);
  const auto [height, width] = canvas.size;
  uint8_t* out = canvas.levels.data();
  for (int64_t row = 0; row < height; ++row) {
    for (int64_t column = 0; column < width; ++column, out += kChannels) {
      const double x = source_x.at(column + 0.5, row + 0.5);
      const double y = source_y.at(column + 0.5, row + 0.5);
      if (x >= 0 && x < width && y >= 0 && y < height) {
        interpolate<kChannels, kTaps>(source, x, y, out);
      } else {
        std::copy_n(fill.begin(), kChannels, out);
      }
    }
  }
}

void warp(const Canvas& canvas, Coordinate source_x, Coordinate source_y, const WarpStyle& style) {
  const auto of_gray = style.is_bicubic ? warp_with<1, 4> : warp_with<1, 2>;
  const auto of_colour = style.is_bicubic ? warp_with<3, 4> : warp_with<3, 2>;
  (canvas.channels == 1 ? of_gray : of_colour)(canvas, source_x, source_y, style.fill);
}

// Moves levels towards the end, or for a negative distance the start, and leaves zeros behind.
void slide(std::span<uint8_t> levels, int64_t distance) {
  const size_t gap = std::min<size_t>(std::abs(distance), levels.size());
  const size_t kept = levels.size() - gap;
  if (distance > 0) {
    std::memmove(levels.data() + gap, levels.data(), kept);
    std::ranges::fill(levels.first(gap), 0);
  } else if (distance < 0) {
    std::memmove(levels.data(), levels.data() + gap, kept);
    std::ranges::fill(levels.last(gap), 0);
  }
}

// To 15 decimals, as in Pillow, which makes right angles exact.
double rounded(double value) { return std::round(value * 1e15) / 1e15; }

}  // namespace

void shift(const Canvas& canvas, int64_t right, int64_t down) {
  slide(canvas.levels, down * canvas.row_length());
  if (right == 0) return;
  for (int64_t y = 0; y < canvas.size.height; ++y) {
    slide({canvas.row(y), canvas.row(y + 1)}, right * canvas.channels);
  }
}

void translate(const Canvas& canvas, double right, double down, const WarpStyle& style) {
  warp(canvas, {.per_x = 1, .offset = -right}, {.per_y = 1, .offset = -down}, style);
}

void shear_x(const Canvas& canvas, double slope, const WarpStyle& style) {
  warp(canvas, {.per_x = 1, .per_y = slope}, {.per_y = 1}, style);
}

void shear_y(const Canvas& canvas, double slope, const WarpStyle& style) {
  warp(canvas, {.per_x = 1}, {.per_x = slope, .per_y = 1}, style);
}

void rotate(const Canvas& canvas, double degrees, const WarpStyle& style) {
  const double radians = (degrees < 0 ? degrees + 360 : degrees) * (std::numbers::pi / 180);
  const double cosine = rounded(std::cos(radians));
  const double sine = rounded(std::sin(radians));
  const double centre_x = canvas.size.width / 2.0;
  const double centre_y = canvas.size.height / 2.0;
  Coordinate source_x{.per_x = cosine, .per_y = -sine};
  Coordinate source_y{.per_x = sine, .per_y = cosine};
  source_x.offset = centre_x - source_x.at(centre_x, centre_y);
  source_y.offset = centre_y - source_y.at(centre_x, centre_y);
  warp(canvas, source_x, source_y, style);
}

}  // namespace tic
