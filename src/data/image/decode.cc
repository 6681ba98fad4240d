#include "data/image/decode.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "data/image/alpha.h"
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
  fail("this is not a JPEG, PNG, GIF, BMP, WebP, TIFF, HEIC, AVIF, PGM or PPM picture: {}",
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

bool is_heif(std::string_view format) {
  return format == "HEIC" || format == "AVIF" || format == "HEIF";
}

bool is_netpbm(std::string_view format) {
  return format == "PBM" || format == "PGM" || format == "PPM";
}

// Nothing for the formats that can have only 8 bits.
std::optional<PictureHeader> header_if_maybe_deep(std::string_view bytes, std::string_view format) {
  if (format == "PNG") return png_header(bytes);
  if (format == "TIFF") return tiff_header(bytes);
  if (is_netpbm(format)) return netpbm_header(bytes);
  return std::nullopt;
}

bool is_deep(std::string_view bytes, std::string_view format) {
  const std::optional<PictureHeader> header = header_if_maybe_deep(bytes, format);
  return header && header->is_deep;
}

bool may_have_alpha(std::string_view bytes, std::string_view format) {
  if (const auto header = header_if_maybe_deep(bytes, format)) return header->has_alpha;
  if (is_heif(format)) return heif_header(bytes, format).has_alpha;
  return format == "GIF" || states_alpha(bytes);
}

DeepImage decode_deep(std::string_view bytes, std::string_view format) {
  if (format == "PNG") return decode_deep_png(bytes);
  return format == "TIFF" ? decode_deep_tiff(bytes) : decode_deep_netpbm(bytes);
}

// May have alpha, and other channels than those asked for.
Image decode_to_bytes(std::string_view bytes, std::string_view format, int channels,
                      LevelMapping levels) {
  if (levels.range != LevelRange() && is_deep(bytes, format)) {
    return to_8_bits(decode_deep(bytes, format), levels.range);
  }
  if (format == "PNG") return decode_png(bytes, channels, levels.composites_alpha);
  if (format == "GIF") return decode_gif(bytes, levels.composites_alpha ? kBackgroundLevel : 0);
  if (is_netpbm(format)) return decode_netpbm(bytes);
  if (is_heif(format)) return decode_heif(bytes, format);
  const bool keeps_alpha = levels.composites_alpha && may_have_alpha(bytes, format);
  if (format == "TIFF" && keeps_alpha) return to_8_bits(decode_deep_tiff(bytes), LevelRange());
  return decode_with_opencv(bytes, format, keeps_alpha);
}

Image decode_whole(std::string_view bytes, std::string_view format, int channels,
                   LevelMapping levels) {
  return without_alpha(decode_to_bytes(bytes, format, channels, levels), levels.composites_alpha,
                       kBackgroundLevel);
}

Image crop_and_convert(Image image, int channels, const ChooseCrop& choose_crop) {
  const Rect crop = choose_crop(image.size);
  return with_channels(cropped(std::move(image), crop), channels);
}

Image decode_as_stored(const EncodedExample& example, int channels, const ChooseCrop& choose_crop,
                       JpegDct dct) {
  const std::string_view format = format_of(example.bytes);
  if (format == "JPEG") return decode_jpeg(example.bytes, channels, choose_crop, dct);
  return crop_and_convert(decode_whole(example.bytes, format, channels, example.levels), channels,
                          choose_crop);
}

Size size_as_stored(std::string_view bytes) {
  const std::string_view format = format_of(bytes);
  if (format == "JPEG") return jpeg_size(bytes);
  if (is_heif(format)) return heif_header(bytes, format).size;
  if (const auto header = header_if_maybe_deep(bytes, format)) return header->size;
  return decode_whole(bytes, format, /*channels=*/3, LevelMapping()).size;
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
  if (orientation == Orientation()) return decode_as_stored(example, channels, choose_crop, dct);

  // Only the crop is decoded and turned.
  const auto choose_stored_part = [&](Size stored) {
    return stored_part(choose_crop(upright_size(stored, orientation)), stored, orientation);
  };
  return upright(decode_as_stored(example, channels, choose_stored_part, dct), orientation);
}

std::optional<DeepImage> decode_deep_image(const EncodedExample& example) {
  if (example.raw) return std::nullopt;
  const std::string_view format = format_of(example.bytes);
  if (!is_deep(example.bytes, format)) return std::nullopt;
  return upright(decode_deep(example.bytes, format), orientation_of(example));
}

bool is_transparent(const EncodedExample& example) {
  if (example.raw) return false;
  const std::string_view format = format_of(example.bytes);
  if (!may_have_alpha(example.bytes, format)) return false;
  const auto pixels = [&](bool composites) {
    return decode_whole(example.bytes, format, /*channels=*/3, {example.levels.range, composites});
  };
  return pixels(true).levels != pixels(false).levels;
}

Size picture_size(const EncodedExample& example) {
  if (example.raw) return {example.raw->height, example.raw->width};
  return upright_size(size_as_stored(example.bytes), orientation_of(example));
}

}  // namespace tic
