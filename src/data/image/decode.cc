#include "data/image/decode.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "data/image/decoders.h"
#include "data/image/upright.h"
#include "io/pictures/picture_headers.h"

namespace tic {
namespace {

std::string first_bytes_in_hex(std::string_view bytes) {
  std::string text;
  for (const uint8_t byte : bytes.substr(0, 8)) text += fmt::format(" {:02x}", byte);
  return text;
}

bool looks_like_base64(std::string_view bytes) {
  constexpr size_t kBytesLookedAt = 64;
  return bytes.size() >= kBytesLookedAt &&
         std::ranges::all_of(bytes.substr(0, kBytesLookedAt), [](uint8_t letter) {
           return std::isalnum(letter) ||
                  std::string_view("+/-_").find(letter) != std::string::npos;
         });
}

std::string_view format_of(std::string_view bytes) {
  if (bytes.empty()) fail("the picture is empty, at 0 bytes");
  if (const std::string_view format = picture_format(bytes); !format.empty()) return format;
  fail("this is not a JPEG, PNG, GIF, BMP, WebP or TIFF picture: {}",
       looks_like_base64(bytes)
           ? "it is text, which looks like base64. Store the picture's own bytes"
           : "it begins with the bytes" + first_bytes_in_hex(bytes));
}

Image from_raw_pixels(std::string_view bytes, RawImageShape shape) {
  if (shape.channels != 1 && shape.channels != 3) {
    fail("the bare pixels have {} channels, but only 1 or 3 can be read", shape.channels);
  }
  const Size size{shape.height, shape.width};
  check_picture_size(size);
  ensure(bytes.size() == size.area() * shape.channels, "bare pixels fill their shape");
  return {size, shape.channels, {bytes.begin(), bytes.end()}};
}

Image decode_whole(std::string_view bytes, std::string_view format, int channels) {
  if (format == "PNG") return decode_png(bytes, channels);
  if (format == "GIF") return decode_gif(bytes);
#ifdef TIC_WITH_OPENCV
  return decode_with_opencv(bytes, format);
#else
  fail("this is a {} picture, which only a build with -DTIC_WITH_OPENCV=ON can read", format);
#endif
}

Image crop_and_convert(Image image, int channels, const ChooseCrop& choose_crop) {
  const Rect crop = choose_crop(image.size);
  return with_channels(cropped(std::move(image), crop), channels);
}

Image decode_as_stored(std::string_view bytes, int channels, const ChooseCrop& choose_crop,
                       JpegDct dct) {
  const std::string_view format = format_of(bytes);
  if (format == "JPEG") return decode_jpeg(bytes, channels, choose_crop, dct);
  return crop_and_convert(decode_whole(bytes, format, channels), channels, choose_crop);
}

Size size_as_stored(std::string_view bytes) {
  const std::string_view format = format_of(bytes);
  if (format == "JPEG") return jpeg_size(bytes);
  if (format == "PNG") return png_size(bytes);
  return decode_whole(bytes, format, /*channels=*/3).size;
}

Orientation orientation_of(const EncodedExample& example) {
  return example.exif_rotation ? exif_orientation(example.bytes) : Orientation();
}

}  // namespace

Image decode_image(const EncodedExample& example, int channels, const ChooseCrop& choose_crop,
                   JpegDct dct) {
  ensure(channels == 1 || channels == 3, "pictures are decoded to one or three channels");
  if (example.raw) {
    return crop_and_convert(from_raw_pixels(example.bytes, *example.raw), channels, choose_crop);
  }
  const Orientation orientation = orientation_of(example);
  if (orientation == Orientation())
    return decode_as_stored(example.bytes, channels, choose_crop, dct);

  // Only the crop is decoded and turned.
  const auto choose_stored_part = [&](Size stored) {
    return stored_part(choose_crop(upright_size(stored, orientation)), stored, orientation);
  };
  return upright(decode_as_stored(example.bytes, channels, choose_stored_part, dct), orientation);
}

Size picture_size(const EncodedExample& example) {
  if (example.raw) return {example.raw->height, example.raw->width};
  return upright_size(size_as_stored(example.bytes), orientation_of(example));
}

}  // namespace tic
