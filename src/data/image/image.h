#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/image/geometry.h"

namespace tic {

// Above the largest phone cameras' 200 million, and 750 MB once decoded.
constexpr int64_t kMaxPixels = 250'000'000;

// How a JPEG is decoded. The two differ by a level on average.
enum class JpegDct {
  kFast,      // TensorFlow's.
  kAccurate,  // Pillow's.
};

// Pixels that lie in an Image, which must outlive the view.
struct ImageView {
  Size size;
  int channels = 0;
  const uint8_t* levels = nullptr;
  int64_t row_stride = 0;

  int64_t row_length() const { return size.width * channels; }
  const uint8_t* row(int64_t y) const { return levels + y * row_stride; }
};

// A decoded picture: [height, width, channels], gray or RGB, with no gaps between rows.
struct Image {
  Size size;
  int channels = 0;
  std::vector<uint8_t> levels;

  int64_t row_length() const { return size.width * channels; }
  uint8_t* row(int64_t y) { return levels.data() + y * row_length(); }
  const uint8_t* row(int64_t y) const { return levels.data() + y * row_length(); }
  operator ImageView() const { return {size, channels, levels.data(), row_length()}; }
};

// The level of each channel. A gray picture takes the first.
using Colour = std::array<uint8_t, 3>;

// A mutable view of pixels that are laid out as an Image's.
struct Canvas {
  Size size;
  int channels = 0;
  std::span<uint8_t> levels;

  int64_t row_length() const { return size.width * channels; }
  uint8_t* row(int64_t y) const { return levels.data() + y * row_length(); }
};

inline Canvas canvas_of(Image& image) { return {image.size, image.channels, image.levels}; }
inline Image copy_of(const Canvas& canvas) {
  return {canvas.size, canvas.channels, {canvas.levels.begin(), canvas.levels.end()}};
}

ImageView view_of(const Image& image, Rect part);

// Fails for a picture with no pixels, or with more than kMaxPixels.
void check_picture_size(Size size);

// Checks the size before it allocates.
Image black_image(Size size, int channels);

// These two cost nothing when there is nothing to change.
Image cropped(Image image, Rect part);
Image with_channels(Image image, int channels);  // Between one and three.

// Picks the part of a picture that is wanted, once the picture's size is known. Called once.
using ChooseCrop = std::function<Rect(Size)>;

}  // namespace tic
