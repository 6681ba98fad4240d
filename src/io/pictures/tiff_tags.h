#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The numbered fields at the start of a TIFF file. EXIF data is such a file, with no pixels.
namespace tic {

enum class TiffTag { kWidth = 256, kHeight = 257, kOrientation = 274, kExtraSamples = 338 };

// The first picture's. Nothing if it is absent, or not an integer, or the bytes are damaged.
std::optional<uint32_t> tiff_tag(std::string_view tiff, TiffTag tag);

// A copy in which the tag, if it is there, has that value.
std::string with_tiff_tag(std::string_view tiff, TiffTag tag, uint8_t value);

}  // namespace tic
