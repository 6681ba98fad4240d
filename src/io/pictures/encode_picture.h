#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/tensor_type.h"

// The bytes of a picture file, from `levels` of [height, width, channels]: gray or RGB, with no
// gaps between rows. Thread-safe.
namespace tic {

std::string encode_png(std::span<const uint8_t> levels, Size size, int channels);
std::string encode_16_bit_png(std::span<const uint16_t> levels, Size size, int channels);

// Names this program in a PNG's Software entry, by which is_signed_png knows the file's start.
std::string signed_png(std::string png);
bool is_signed_png(std::string_view start);

// The quality is from 1 to 100. From 90 on, colour keeps its full resolution. Fails for a side
// above 65,500, which the format cannot hold. OpenCV 4.6 is not used, as it always subsamples the
// chroma.
std::string encode_jpeg(std::span<const uint8_t> levels, Size size, int channels, int quality);

}  // namespace tic
