#include "io/pictures/picture_headers.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>

#include "io/byte_fields.h"
#include "io/pictures/tiff_tags.h"

namespace tic {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view format;
  std::string_view mark;
  size_t offset = 0;
};

// OpenCV knows more formats than these, but some of their readers abort on damaged files.
constexpr Signature kSignatures[] = {
    {"JPEG", "\xff\xd8\xff"}, {"PNG", "\x89PNG"},      {"GIF", "GIF8"},
    {"WebP", "WEBP", 8},      {"TIFF", "II*\0"sv},     {"TIFF", "MM\0*"sv},
    {"HEIC", "ftyphei", 4},   {"HEIC", "ftyphev", 4},  {"AVIF", "ftypavif", 4},
    {"AVIF", "ftypavis", 4},  {"HEIF", "ftypmif1", 4}, {"HEIF", "ftypmsf1", 4},
};

// A BMP's second header starts with its own length, which tells its version.
constexpr uint32_t kBmpHeaderLengths[] = {12, 40, 52, 56, 64, 108, 124};

uint32_t bmp_header_length(std::string_view file) { return little_endian_at(file, 14, 4); }

// Two letters alone would also match text.
bool is_bmp(std::string_view file) {
  return file.starts_with("BM") && std::ranges::count(kBmpHeaderLengths, bmp_header_length(file));
}

// P, a digit for the kind, blanks, and then the width or a comment.
std::string_view netpbm_format(std::string_view file) {
  constexpr std::string_view kFormats[] = {"PBM", "PGM", "PPM"};
  if (file.size() < 4 || file[0] != 'P' || file[1] < '1' || file[1] > '6') return "";
  const size_t next = file.find_first_not_of(" \t\r\n", 2);
  if (next == 2 || next == std::string_view::npos) return "";
  const bool is_header = file[next] == '#' || std::isdigit(static_cast<uint8_t>(file[next])) != 0;
  return is_header ? kFormats[(file[1] - '1') % std::size(kFormats)] : "";
}

// Without a mask for it, the fourth byte of a pixel is padding, and often zero.
bool bmp_has_alpha(std::string_view file) {
  constexpr uint32_t kBitFields = 3;
  return bmp_header_length(file) >= 56 && little_endian_at(file, 28, 2) == 32 &&
         little_endian_at(file, 30, 4) == kBitFields && little_endian_at(file, 66, 4) != 0;
}

bool webp_has_alpha(std::string_view file) {
  const std::string_view chunk = bytes_at(file, 12, 4);
  if (chunk == "VP8L") return (little_endian_at(file, 21, 4) >> 28 & 1) != 0;
  return chunk == "VP8X" && (little_endian_at(file, 20, 1) >> 4 & 1) != 0;
}

Size bmp_size(std::string_view file) {
  if (bmp_header_length(file) == kBmpHeaderLengths[0]) {
    return {.height = little_endian_at(file, 20, 2), .width = little_endian_at(file, 18, 2)};
  }
  // A negative height means that the top row comes first.
  const int64_t height = static_cast<int32_t>(little_endian_at(file, 22, 4));
  return {.height = std::abs(height), .width = little_endian_at(file, 18, 4)};
}

// RFC 9649. The first chunk is that of a lossy, a lossless or an extended file.
std::optional<Size> webp_size(std::string_view file) {
  constexpr uint32_t kFourteenBits = 0x3fff;
  const std::string_view chunk = bytes_at(file, 12, 4);
  if (chunk == "VP8 ") {
    return Size{.height = little_endian_at(file, 28, 2) & kFourteenBits,
                .width = little_endian_at(file, 26, 2) & kFourteenBits};
  }
  if (chunk == "VP8L") {
    const uint32_t bits = little_endian_at(file, 21, 4);
    return Size{.height = (bits >> 14 & kFourteenBits) + 1, .width = (bits & kFourteenBits) + 1};
  }
  if (chunk != "VP8X") return std::nullopt;
  return Size{.height = little_endian_at(file, 27, 3) + 1,
              .width = little_endian_at(file, 24, 3) + 1};
}

std::optional<Size> tiff_size(std::string_view file) {
  const std::optional<uint32_t> height = tiff_tag(file, TiffTag::kHeight);
  const std::optional<uint32_t> width = tiff_tag(file, TiffTag::kWidth);
  if (!height || !width) return std::nullopt;
  return Size{*height, *width};
}

}  // namespace

std::string_view picture_format(std::string_view file) {
  for (const auto& [format, mark, offset] : kSignatures) {
    if (bytes_at(file, offset).starts_with(mark)) return format;
  }
  return is_bmp(file) ? "BMP" : netpbm_format(file);
}

bool states_alpha(std::string_view file) {
  const std::string_view format = picture_format(file);
  return (format == "BMP" && bmp_has_alpha(file)) || (format == "WebP" && webp_has_alpha(file));
}

std::optional<Size> stated_size(std::string_view file) {
  const std::string_view format = picture_format(file);
  if (format == "BMP") return bmp_size(file);
  if (format == "WebP") return webp_size(file);
  if (format == "TIFF") return tiff_size(file);
  return std::nullopt;
}

// A segment is 0xff, its kind, a length that counts itself, and data.
std::string_view find_jpeg_segment(std::string_view file,
                                   bool (*is_wanted)(uint32_t kind, std::string_view data)) {
  constexpr uint32_t kStartOfScan = 0xda;
  // Stray bytes between segments are passed over, as in decoding.
  for (size_t at = 2; (at = file.find('\xff', at)) != std::string_view::npos;) {
    const uint32_t kind = big_endian_at(file, at + 1, 1);
    if (kind == kStartOfScan) break;
    if (kind == 0 || kind == 0xff) {
      ++at;
      continue;
    }
    const size_t length = big_endian_at(file, at + 2, 2);
    const std::string_view data = bytes_at(bytes_at(file, at + 2, length), 2);
    if (is_wanted(kind, data)) return data;
    at += 2 + length;
  }
  return {};
}

bool has_four_inks(std::string_view jpeg) {
  // The kinds 0xc0 to 0xcf start a frame, but for two tables and one that is reserved.
  const auto starts_frame = [](uint32_t kind, std::string_view /*data*/) {
    return kind >> 4 == 0xc && kind != 0xc4 && kind != 0xc8 && kind != 0xcc;
  };
  constexpr size_t kComponentCountAt = 5;
  return big_endian_at(find_jpeg_segment(jpeg, starts_frame), kComponentCountAt, 1) == 4;
}

}  // namespace tic
