#pragma once

#include <cstdint>
#include <string_view>

namespace tic {

uint32_t crc32c(std::string_view bytes);

// The form that TensorFlow stores, since a plain CRC is weak on data that holds CRCs itself.
uint32_t masked_crc32c(std::string_view bytes);

}  // namespace tic
