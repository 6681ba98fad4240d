#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/tensor_type.h"

// Reads the headers of picture files. These functions never throw, whatever the bytes.
namespace tic {

// How much of a file picture_format looks at.
constexpr size_t kPictureSignatureBytes = 18;

// "JPEG", "PNG", "GIF", "WebP", "BMP", "TIFF", "HEIC", "AVIF", "HEIF" (either of those two), "PBM",
// "PGM" or "PPM". Empty for anything else.
std::string_view picture_format(std::string_view file);

// For BMP, WebP and TIFF, whose decoder tells the size only once it has taken the memory. Nothing
// for the other formats, or if the header lacks it.
std::optional<Size> stated_size(std::string_view file);

// Whether a BMP or a WebP has alpha. False for the other formats.
bool states_alpha(std::string_view file);

// The data of the first such segment before a JPEG's first scan. Empty if there is none.
std::string_view find_jpeg_segment(std::string_view file,
                                   bool (*is_wanted)(uint32_t kind, std::string_view data));

// Whether a JPEG is CMYK or YCCK, and not gray or RGB.
bool has_four_inks(std::string_view jpeg);

}  // namespace tic
