#include "io/crc32c.h"

#include <isa-l/crc.h>

#include <bit>

namespace tic {

uint32_t crc32c(std::string_view bytes) {
  constexpr size_t kChunkBytes = 1 << 30;  // ISA-L takes the length as an int.
  uint32_t state = ~0U;
  for (size_t start = 0; start < bytes.size(); start += kChunkBytes) {
    const std::string_view chunk = bytes.substr(start, kChunkBytes);
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(chunk.data()));
    state = crc32_iscsi(data, static_cast<int>(chunk.size()), state);
  }
  return ~state;
}

uint32_t masked_crc32c(std::string_view bytes) { return std::rotr(crc32c(bytes), 15) + 0xa282ead8; }

}  // namespace tic
