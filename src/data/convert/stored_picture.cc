#include "data/convert/stored_picture.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "data/image/decode.h"
#include "data/image/resize.h"
#include "io/pictures/encode_picture.h"
#include "io/pictures/exif.h"
#include "io/pictures/picture_headers.h"

namespace tic {
namespace {

Size limited(Size size, std::optional<int> shorter_side) {
  const int64_t shorter = std::min(size.height, size.width);
  if (!shorter_side || shorter <= *shorter_side) return size;
  const double scale = static_cast<double>(*shorter_side) / shorter;
  return {std::llround(size.height * scale), std::llround(size.width * scale)};
}

Image resized(const Image& image, Size size) {
  Image result = black_image(size, image.channels);
  resample(image, {.resized = size, .window = whole(size)}, Interpolation::kBicubic,
           std::span(result.levels));
  return result;
}

bool is_turned(const EncodedExample& example) {
  return example.exif_rotation && exif_orientation(example.bytes) != Orientation();
}

}  // namespace

StoredPicture store_picture(const EncodedExample& example, int channels,
                            const PictureOptions& options, bool only_jpeg) {
  Image image = decode_image(example, channels, whole, JpegDct::kAccurate);
  const Size size = limited(image.size, options.shorter_side);
  const std::string_view format = example.raw ? "" : picture_format(example.bytes);
  const bool is_jpeg = only_jpeg || format == "JPEG";
  const bool format_will_do =
      is_jpeg ? format == "JPEG" && !has_four_inks(example.bytes) : format == "PNG";
  if (format_will_do && size == image.size && !is_turned(example)) {
    return {example.bytes, size, is_jpeg};
  }

  if (size != image.size) image = resized(image, size);
  return {is_jpeg ? encode_jpeg(image.levels, size, channels, options.jpeg_quality)
                  : encode_png(image.levels, size, channels),
          size, is_jpeg};
}

}  // namespace tic
