#pragma once

#include <zlib.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

// TIFF files and EXIF data, put together by hand from their specifications.
namespace tic {

enum class ByteOrder { kLittle, kBig };

inline std::string number_bytes(uint32_t value, int width, ByteOrder order) {
  std::string bytes;
  for (int i = 0; i < width; ++i) {
    bytes += static_cast<char>(value >> 8 * (order == ByteOrder::kBig ? width - 1 - i : i));
  }
  return bytes;
}

// The pixels come at byte 8, and the directory after them. Each tag has one value.
inline std::string tiff_bytes(const std::map<int, uint32_t>& tags, ByteOrder order,
                              std::string_view pixels = "") {
  const auto number = [&](uint32_t value, int width) { return number_bytes(value, width, order); };
  std::string bytes = order == ByteOrder::kBig ? "MM" : "II";
  bytes += number(42, 2) + number(8 + pixels.size(), 4) + std::string(pixels);
  bytes += number(tags.size(), 2);
  for (const auto& [tag, value] : tags) {
    const bool is_long = value > UINT16_MAX;
    bytes += number(tag, 2) + number(is_long ? 4 : 3, 2) + number(1, 4);
    bytes += is_long ? number(value, 4) : number(value, 2) + number(0, 2);
  }
  return bytes + number(0, 4);
}

inline std::string exif_bytes(uint32_t orientation, ByteOrder order = ByteOrder::kBig) {
  return tiff_bytes({{256, 6}, {274, orientation}, {296, 2}}, order);
}

inline std::string jpeg_segment(char kind, const std::string& data) {
  return std::string{'\xff', kind} + number_bytes(data.size() + 2, 2, ByteOrder::kBig) + data;
}

inline std::string jpeg_with_exif(std::string jpeg, const std::string& exif) {
  return jpeg.insert(2, jpeg_segment('\xe1', std::string("Exif\0\0", 6) + exif));
}

inline std::string png_with_exif(std::string png, const std::string& exif) {
  constexpr size_t kEndOfFirstChunk = 33;
  const std::string chunk = "eXIf" + exif;
  const uint32_t sum = crc32(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  return png.insert(kEndOfFirstChunk, number_bytes(exif.size(), 4, ByteOrder::kBig) + chunk +
                                          number_bytes(sum, 4, ByteOrder::kBig));
}

inline std::string webp_chunk(const std::string& name, const std::string& data) {
  return name + number_bytes(data.size(), 4, ByteOrder::kLittle) + data +
         std::string(data.size() % 2, '\0');
}

inline std::string webp_bytes(const std::string& chunks) {
  return webp_chunk("RIFF", "WEBP" + chunks);
}

}  // namespace tic
