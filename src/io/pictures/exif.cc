#include "io/pictures/exif.h"

#include <cstdint>
#include <iterator>

#include "io/byte_fields.h"
#include "io/pictures/picture_headers.h"
#include "io/pictures/tiff_tags.h"

namespace tic {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kExifMark = "Exif\0\0"sv;

// By EXIF's numbers, which start at 1.
constexpr Orientation kOrientations[] = {
    {},
    {.reverses_columns = true},
    {.reverses_rows = true, .reverses_columns = true},
    {.reverses_rows = true},
    {.transposes = true},
    {.reverses_rows = true, .transposes = true},  // A quarter turn clockwise.
    {.reverses_rows = true, .reverses_columns = true, .transposes = true},
    {.reverses_columns = true, .transposes = true},
};

std::string_view exif_in_jpeg(std::string_view file) {
  constexpr uint32_t kExifSegment = 0xe1;
  return find_jpeg_segment(file, [](uint32_t kind, std::string_view data) {
    return kind == kExifSegment && data.starts_with(kExifMark);
  });
}

// A chunk is a length, a name, data and a checksum.
std::string_view exif_in_png(std::string_view file) {
  for (size_t at = 8; at < file.size();) {
    const size_t length = big_endian_at(file, at, 4);
    if (bytes_at(file, at + 4, 4) == "eXIf") return bytes_at(file, at + 8, length);
    at += 12 + length;
  }
  return {};
}

// A chunk is a name, a length, and data that is padded to an even length.
std::string_view exif_in_webp(std::string_view file) {
  for (size_t at = 12; at < file.size();) {
    const size_t length = little_endian_at(file, at + 4, 4);
    if (bytes_at(file, at, 4) == "EXIF") return bytes_at(file, at + 8, length);
    at += 8 + length + length % 2;
  }
  return {};
}

std::string_view exif_in(std::string_view file) {
  const std::string_view format = picture_format(file);
  if (format == "JPEG") return exif_in_jpeg(file);
  if (format == "PNG") return exif_in_png(file);
  if (format == "WebP") return exif_in_webp(file);
  return format == "TIFF" ? file : std::string_view();
}

}  // namespace

Orientation exif_orientation(std::string_view file) {
  std::string_view exif = exif_in(file);
  // The mark belongs to JPEG, but converters copy it into the other formats too.
  if (exif.starts_with(kExifMark)) exif.remove_prefix(kExifMark.size());
  const uint32_t number = tiff_tag(exif, TiffTag::kOrientation).value_or(1);
  return number >= 1 && number <= std::size(kOrientations) ? kOrientations[number - 1]
                                                           : Orientation();
}

}  // namespace tic
