#include "data/image/tones.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace tic {
namespace {

constexpr int kLevels = 256;
constexpr int kWhite = kLevels - 1;

using Table = std::array<uint8_t, kLevels>;
using Histogram = std::array<int64_t, kLevels>;

// The function is called for each level, in rising order.
template <typename Function>
Table table_of(Function function) {
  Table table;
  for (int level = 0; level < kLevels; ++level) {
    table[level] = static_cast<uint8_t>(std::clamp<int64_t>(function(level), 0, kWhite));
  }
  return table;
}

template <typename Function>
void map_levels(const Canvas& canvas, Function function) {
  const Table table = table_of(function);
  for (uint8_t& level : canvas.levels) level = table[level];
}

void map_each_channel(const Canvas& canvas, Table (*table_for)(const Histogram&)) {
  const std::span<uint8_t> levels = canvas.levels;
  const size_t step = canvas.channels;
  for (size_t channel = 0; channel < step; ++channel) {
    Histogram histogram{};
    for (size_t i = channel; i < levels.size(); i += step) ++histogram[levels[i]];
    const Table table = table_for(histogram);
    for (size_t i = channel; i < levels.size(); i += step) levels[i] = table[levels[i]];
  }
}

// In float32 and rounded down, as in Pillow.
uint8_t blend(int base, int level, double factor) {
  const float mixed =
      static_cast<float>(base) + static_cast<float>(factor) * static_cast<float>(level - base);
  return static_cast<uint8_t>(std::clamp(static_cast<int>(mixed), 0, kWhite));
}

// ITU-R 601's luma, in Pillow's fixed point.
int luma(const uint8_t* rgb) {
  return (19595 * rgb[0] + 38470 * rgb[1] + 7471 * rgb[2] + (1 << 15)) >> 16;
}

int mean_gray(const Canvas& canvas) {
  int64_t sum = 0;
  for (size_t i = 0; i < canvas.levels.size(); i += canvas.channels) {
    sum += canvas.channels == 1 ? canvas.levels[i] : luma(&canvas.levels[i]);
  }
  return static_cast<int>((2 * sum + canvas.size.area()) / (2 * canvas.size.area()));
}

Table unchanged() {
  return table_of([](int level) { return level; });
}

int darkest(const Histogram& histogram) {
  int level = 0;
  while (histogram[level] == 0) ++level;
  return level;
}

int brightest(const Histogram& histogram) {
  int level = kWhite;
  while (histogram[level] == 0) --level;
  return level;
}

Table stretching(const Histogram& histogram) {
  const int low = darkest(histogram);
  const int high = brightest(histogram);
  if (low == high) return unchanged();
  const double scale = static_cast<double>(kWhite) / (high - low);
  return table_of([&](int level) { return static_cast<int>(level * scale - low * scale); });
}

Table equalizing(const Histogram& histogram) {
  const int64_t below_brightest =
      std::reduce(histogram.begin(), histogram.begin() + brightest(histogram));
  const int64_t step = below_brightest / kWhite;
  if (step == 0) return unchanged();
  int64_t darker = step / 2;
  return table_of(
      [&](int level) { return std::exchange(darker, darker + histogram[level]) / step; });
}

}  // namespace

void scale_brightness(const Canvas& canvas, double factor) {
  map_levels(canvas, [&](int level) { return blend(0, level, factor); });
}

void scale_saturation(const Canvas& canvas, double factor) {
  if (canvas.channels == 1) return;
  const std::span<uint8_t> levels = canvas.levels;
  for (size_t i = 0; i < levels.size(); i += 3) {
    const int gray = luma(&levels[i]);
    for (uint8_t& level : levels.subspan(i, 3)) level = blend(gray, level, factor);
  }
}

void scale_contrast(const Canvas& canvas, double factor) {
  const int mean = mean_gray(canvas);
  map_levels(canvas, [&](int level) { return blend(mean, level, factor); });
}

// The blur weighs a pixel 5 and its eight neighbours 1. The outermost pixels stay as they are.
void scale_sharpness(const Canvas& canvas, double factor) {
  constexpr int kWeights = 13;
  const Image source = copy_of(canvas);
  const int64_t step = canvas.channels;
  const int64_t length = canvas.row_length();
  for (int64_t y = 1; y + 1 < canvas.size.height; ++y) {
    const uint8_t* in = source.row(y);
    uint8_t* out = canvas.row(y);
    const auto column = [=](int64_t i) { return in[i - length] + in[i] + in[i + length]; };
    for (int64_t i = step; i < length - step; ++i) {
      const int sum = column(i - step) + column(i) + column(i + step) + 4 * in[i];
      out[i] = blend((sum + kWeights / 2) / kWeights, in[i], factor);
    }
  }
}

void posterize(const Canvas& canvas, int bits_kept) {
  const int dropped = 8 - bits_kept;
  map_levels(canvas, [&](int level) { return level >> dropped << dropped; });
}

void solarize(const Canvas& canvas, double threshold) {
  map_levels(canvas, [&](int level) { return level < threshold ? level : kWhite - level; });
}

void brighten_shadows(const Canvas& canvas, int levels) {
  map_levels(canvas, [&](int level) { return level < kLevels / 2 ? level + levels : level; });
}

// By JPEG's conversion to RGB.
void shift_luma_and_chroma(const Canvas& canvas, double brightness, double blue, double red) {
  const auto shifting = [](double levels) {
    return table_of([by = std::lrint(levels)](int level) { return level + by; });
  };
  const bool is_gray = canvas.channels == 1;
  const Table tables[] = {shifting(is_gray ? brightness : brightness + 1.402 * red),
                          shifting(brightness - 0.344136 * blue - 0.714136 * red),
                          shifting(brightness + 1.772 * blue)};
  const std::span<uint8_t> levels = canvas.levels;
  const size_t step = canvas.channels;
  for (size_t channel = 0; channel < step; ++channel) {
    for (size_t i = channel; i < levels.size(); i += step) levels[i] = tables[channel][levels[i]];
  }
}

void auto_contrast(const Canvas& canvas) { map_each_channel(canvas, stretching); }

void equalize(const Canvas& canvas) { map_each_channel(canvas, equalizing); }

}  // namespace tic
