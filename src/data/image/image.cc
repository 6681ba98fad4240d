#include "data/image/image.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "kernels/formulas/colour.h"

namespace tic {
namespace {

uint8_t gray_level(const uint8_t* rgb) {
  return std::lround(formulas::gray_of(
      {static_cast<float>(rgb[0]), static_cast<float>(rgb[1]), static_cast<float>(rgb[2])}));
}

}  // namespace

ImageView view_of(const Image& image, Rect part) {
  ensure(part.top >= 0 && part.left >= 0 && part.bottom() <= image.size.height &&
             part.right() <= image.size.width,
         "a crop lies inside its picture");
  return {part.size, image.channels, image.row(part.top) + part.left * image.channels,
          image.row_length()};
}

void check_picture_size(Size size) {
  if (size.height <= 0 || size.width <= 0) {
    fail("the picture is empty, at {} x {} pixels", size.width, size.height);
  }
  if (size.height > kMaxPixels / size.width) {
    fail("the picture has {} x {} pixels, and the limit is {} in all", size.width, size.height,
         with_commas(kMaxPixels));
  }
}

Image black_image(Size size, int channels) {
  check_picture_size(size);
  return {size, channels, std::vector<uint8_t>(size.area() * channels)};
}

Image cropped(Image image, Rect part) {
  if (part == whole(image.size)) return image;
  const ImageView view = view_of(image, part);
  Image result = black_image(part.size, image.channels);
  for (int64_t y = 0; y < part.size.height; ++y) {
    std::copy_n(view.row(y), view.row_length(), result.row(y));
  }
  return result;
}

Image with_channels(Image image, int channels) {
  if (channels == image.channels) return image;
  Image result = black_image(image.size, channels);
  for (int64_t pixel = 0; pixel < image.size.area(); ++pixel) {
    if (channels == 1) {
      result.levels[pixel] = gray_level(&image.levels[3 * pixel]);
    } else {
      std::fill_n(&result.levels[3 * pixel], 3, image.levels[pixel]);
    }
  }
  return result;
}

}  // namespace tic
