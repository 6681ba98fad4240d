#include "data/image/warps.h"

#include <algorithm>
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

// The pixels on either side of a point of an axis.
struct Neighbours {
  int64_t low;
  int64_t high;
  double fraction;
};

Neighbours neighbours_of(double point, int64_t length) {
  const auto high = static_cast<int64_t>(std::floor(point + 0.5));
  return {std::max<int64_t>(high - 1, 0), std::min(high, length - 1),
          point - 0.5 - static_cast<double>(high - 1)};
}

double between(double low, double high, double fraction) { return low + (high - low) * fraction; }

// Pillow rounds down.
template <int kChannels>
void interpolate(const Image& source, double x, double y, uint8_t* out) {
  const Neighbours columns = neighbours_of(x, source.size.width);
  const Neighbours rows = neighbours_of(y, source.size.height);
  const uint8_t* above = source.row(rows.low);
  const uint8_t* below = source.row(rows.high);
  for (int channel = 0; channel < kChannels; ++channel) {
    const int64_t left = columns.low * kChannels + channel;
    const int64_t right = columns.high * kChannels + channel;
    out[channel] = static_cast<uint8_t>(
        between(between(above[left], above[right], columns.fraction),
                between(below[left], below[right], columns.fraction), rows.fraction));
  }
}

template <int kChannels>
void warp_channels(const Canvas& canvas, Coordinate source_x, Coordinate source_y) {
  const Image source = copy_of(canvas);
  std::ranges::fill(canvas.levels, 0);
  const auto [height, width] = canvas.size;
  uint8_t* out = canvas.levels.data();
  for (int64_t row = 0; row < height; ++row) {
    for (int64_t column = 0; column < width; ++column, out += kChannels) {
      const double x = source_x.at(column + 0.5, row + 0.5);
      const double y = source_y.at(column + 0.5, row + 0.5);
      if (x >= 0 && x < width && y >= 0 && y < height) interpolate<kChannels>(source, x, y, out);
    }
  }
}

void warp(const Canvas& canvas, Coordinate source_x, Coordinate source_y) {
  (canvas.channels == 1 ? warp_channels<1> : warp_channels<3>)(canvas, source_x, source_y);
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

// torchvision passes a shear on as an angle. That moves its last bit, which decides exact ties.
double round_trip_through_angle(double slope) { return std::tan(std::atan(slope)); }

}  // namespace

void shift(const Canvas& canvas, int64_t right, int64_t down) {
  slide(canvas.levels, down * canvas.row_length());
  if (right == 0) return;
  for (int64_t y = 0; y < canvas.size.height; ++y) {
    slide({canvas.row(y), canvas.row(y + 1)}, right * canvas.channels);
  }
}

void shear_x(const Canvas& canvas, double slope) {
  warp(canvas, {.per_x = 1, .per_y = round_trip_through_angle(slope)}, {.per_y = 1});
}

void shear_y(const Canvas& canvas, double slope) {
  warp(canvas, {.per_x = 1}, {.per_x = round_trip_through_angle(slope), .per_y = 1});
}

void rotate(const Canvas& canvas, double degrees) {
  const double radians = (degrees < 0 ? degrees + 360 : degrees) * (std::numbers::pi / 180);
  const double cosine = rounded(std::cos(radians));
  const double sine = rounded(std::sin(radians));
  const double centre_x = canvas.size.width / 2.0;
  const double centre_y = canvas.size.height / 2.0;
  Coordinate source_x{.per_x = cosine, .per_y = -sine};
  Coordinate source_y{.per_x = sine, .per_y = cosine};
  source_x.offset = centre_x - source_x.at(centre_x, centre_y);
  source_y.offset = centre_y - source_y.at(centre_x, centre_y);
  warp(canvas, source_x, source_y);
}

}  // namespace tic
