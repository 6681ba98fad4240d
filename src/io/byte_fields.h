#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// Unsigned numbers of one to four bytes, in headers that may be cut short or may point anywhere.
// One that does not lie wholly within the bytes reads as 0.
namespace tic {

// As much of the range as exists.
inline std::string_view bytes_at(std::string_view bytes, size_t offset,
                                 size_t count = std::string_view::npos) {
  return offset < bytes.size() ? bytes.substr(offset, count) : std::string_view();
}

inline uint32_t big_endian_at(std::string_view bytes, size_t offset, size_t width) {
  const std::string_view field = bytes_at(bytes, offset, width);
  uint32_t value = 0;
  for (const uint8_t byte : field) value = value << 8 | byte;
  return field.size() == width ? value : 0;
}

inline uint32_t little_endian_at(std::string_view bytes, size_t offset, size_t width) {
  return __builtin_bswap32(big_endian_at(bytes, offset, width)) >> (32 - 8 * width);
}

}  // namespace tic
