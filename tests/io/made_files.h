#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.h"
#include "tests/support/test_files.h"

// Contents for the files that tests make.
namespace tic {

inline std::string idx_bytes(const std::vector<uint32_t>& shape, std::string_view values) {
  std::string bytes = {0, 0, 8, static_cast<char>(shape.size())};
  for (const uint32_t size : shape) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(size >> shift);
  }
  return bytes.append(values);
}

inline std::string safetensors_bytes(const std::string& header, std::string_view values) {
  return (to_bytes(uint64_t{header.size()}) + header).append(values);
}

inline std::string gzipped(std::string_view bytes) {
  const TempFolder folder;
  gzFile file = gzopen((folder / "file.gz").c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return read_file(folder / "file.gz");
}

inline std::string zlib_compressed(std::string_view bytes, int level = Z_DEFAULT_COMPRESSION) {
  uLongf length = compressBound(bytes.size());
  std::string compressed(length, '\0');
  compress2(reinterpret_cast<Bytef*>(compressed.data()), &length,
            reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), level);
  return compressed.substr(0, length);
}

inline std::string with_byte_flipped(std::string bytes, size_t at) {
  bytes.at(at) = static_cast<char>(~bytes.at(at));
  return bytes;
}

}  // namespace tic
