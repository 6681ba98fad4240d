// What we read of pictures ourselves: their headers, EXIF, JPEG's crops, GIF's frames,
// Netpbm, and the mapping of levels.

#include <zlib.h>

#include <algorithm>

#include "base/error.h"
#include "data/image/decode.h"
#include "io/byte_fields.h"
#include "io/pictures/exif.h"
#include "io/pictures/picture_headers.h"
#include "tests/data/pipeline/plain_jpeg.h"
#include "tests/fuzz/targets.h"
#include "tests/support/test_files.h"

namespace tic::fuzz {
namespace {

using namespace std::string_literals;

// Larger pictures are within the limit on pixels, but would take all the time.
constexpr int64_t kLongestSide = 256;

// Each of a PNG's chunks is a length, a type, data, and a checksum of the last two.
std::string with_chunks_sealed(std::string png) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kField = 4;
  for (size_t at = kSignatureBytes; at + 3 * kField <= png.size();) {
    const size_t length = big_endian_at(png, at, kField);
    if (length > png.size() - at - 3 * kField) break;
    const uLong sum = crc32(0, reinterpret_cast<const Bytef*>(&png[at + kField]), kField + length);
    at += 2 * kField + length;
    for (const int shift : {24, 16, 8, 0}) png[at++] = static_cast<char>(sum >> shift);
  }
  return png;
}

// Its size shows only once it is decoded, so this looks at whatever may be a canvas or a frame.
bool may_be_a_large_gif(std::string_view gif) {
  const auto has_large = [&](size_t first, size_t numbers) {
    for (size_t k = 0; k < numbers; ++k) {
      if (little_endian_at(gif, first + 2 * k, 2) > kLongestSide) return true;
    }
    return false;
  };
  for (size_t at = 0; at < gif.size(); ++at) {
    if (gif[at] == ',' && has_large(at + 1, 4)) return true;
  }
  return has_large(6, 2);
}

Rect middle_of(Size size) {
  return {size.height / 3, size.width / 3, {(size.height + 1) / 2, (size.width + 1) / 2}};
}

void decode(const EncodedExample& example, std::string_view format) {
  if (format == "GIF" && may_be_a_large_gif(example.bytes)) return;
  const Size size = picture_size(example);
  if (std::max(size.height, size.width) > kLongestSide) return;

  const Image part = decode_image(example, 1, middle_of);
  ensure(part.size == middle_of(size).size, "a crop has the size that was asked for");
  const Image image = decode_image(example, 3);
  ensure(image.size == size && image.levels.size() == 3 * size.area(), "the header has the size");
  if (const std::optional<DeepImage> deep = decode_deep_image(example)) {
    ensure(deep->size == size, "a picture has one size at any depth");
  }
  if (format != "JPEG" || exif_orientation(example.bytes) != Orientation()) return;

  const Image plain = decode_with_libjpeg_alone(example.bytes).image;  // Empty for four inks.
  ensure(plain.levels.empty() || plain.levels == image.levels, "libjpeg gives the same pixels");
}

void read(std::string_view input) {
  exif_orientation(input);
  // The pixels of the formats that state one are OpenCV's work alone.
  const std::string_view format = picture_format(input);
  if (stated_size(input) || format == "WebP" || format == "TIFF") return;
  if (format == "HEIC" || format == "AVIF" || format == "HEIF") return;  // These are libheif's.
  const std::string bytes(input);
  decode({.bytes = format == "PNG" ? with_chunks_sealed(bytes) : bytes,
          .exif_rotation = true,
          .levels = {{100, 4095}, /*composites_alpha=*/true}},
         format);
}

Inputs seeds() {
  // Three tags: a width of 2, a height of 3, and the orientation 6.
  const std::string tiff =
      "II*\0\x08\0\0\0\x03\0"
      "\x00\x01\x03\0\x01\0\0\0\x02\0\0\0"
      "\x01\x01\x03\0\x01\0\0\0\x03\0\0\0"
      "\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0"s;
  const std::string length(1, static_cast<char>(tiff.size()));
  const std::string jpeg_length(1, static_cast<char>(tiff.size() + 8));
  const auto recorded = [](const char* name) {
    return read_file(test_data("preprocessing") / name);
  };
  constexpr size_t kAfterPngHeader = 33;

  return {
      recorded("cmyk.jpg"),
      recorded("gray.jpg"),
      recorded("landscape_420.jpg"),
      recorded("portrait_444.jpg"),
      recorded("progressive_422.jpg"),
      recorded("gray.jpg").insert(2, "\xff\xe1\0"s + jpeg_length + "Exif\0\0"s + tiff),
      recorded("gray16.png"),
      recorded("rgba.png"),
      "P1 2 2 10 01",
      "P3\n# comment\n1 2\n1000\n1 2 3 4 5 6\n",
      "P4 9 2\nabcd",
      "P5 2 2 65535\nabcdefgh",
      "P6\r\n1 2\r\n200\r\nabcdef",
      recorded("palette.png").insert(kAfterPngHeader, "\0\0\0"s + length + "eXIf" + tiff + "seal"),
      "GIF89a\2\0\1\0\x80\0\0abcdef!\xf9\4\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;"s,
      tiff,
      "RIFF\x58\0\0\0WEBPVP8X\x0a\0\0\0\x08\0\0\0\1\0\0\2\0\0"s + "EXIF" + length + "\0\0\0"s +
          tiff,
      "BM\0\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\2\0\0\0\3\0\0\0"s};
}

}  // namespace

const Target kPictures{"pictures", read, seeds};

}  // namespace tic::fuzz
