#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <functional>
#include <string>
#include <vector>

#include "base/tensor_type.h"
#include "tests/io/pictures/made_pictures.h"

// Files of any depth and channels, put together by hand from their specifications.
namespace tic {

struct MadePicture {
  Size size;
  int channels = 1;
  int bits = 16;
  std::function<int(int y, int x, int channel)> level;

  // Each row has the prefix, and then its levels with their high bytes first.
  std::string rows(const std::string& prefix = "") const {
    std::string bytes;
    for (int y = 0; y < size.height; ++y) {
      bytes += prefix;
      for (int i = 0; i < size.width * channels; ++i) {
        bytes += number_bytes(level(y, i / channels, i % channels), bits / 8, ByteOrder::kBig);
      }
    }
    return bytes;
  }

  std::string png() const {
    const auto word = [](uint32_t value) { return number_bytes(value, 4, ByteOrder::kBig); };
    const auto chunk = [&](const std::string& name, const std::string& data) {
      const std::string body = name + data;
      return word(data.size()) + body +
             word(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
    };
    const std::string plain = rows(std::string(1, '\0'));
    uLongf length = compressBound(plain.size());
    std::string packed(length, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &length,
             reinterpret_cast<const Bytef*>(plain.data()), plain.size());
    packed.resize(length);
    constexpr char kColourTypes[] = {0, 4, 2, 6};
    const std::string layout = {static_cast<char>(bits), kColourTypes[channels - 1], 0, 0, 0};
    return "\x89PNG\r\n\x1a\n" + chunk("IHDR", word(size.width) + word(size.height) + layout) +
           chunk("IDAT", packed) + chunk("IEND", "");
  }

  std::string netpbm() const {
    return fmt::format("P{}\n{} {}\n{}\n", channels == 1 ? 5 : 6, size.width, size.height,
                       (1 << bits) - 1) +
           rows();
  }

  // Gray or RGB, with more tags or other values for these.
  std::string tiff(std::map<int, uint32_t> tags = {}) const {
    const std::string pixels = rows();
    tags.insert({{256, size.width},
                 {257, size.height},
                 {258, bits},
                 {259, 1},
                 {262, channels == 1 ? 1 : 2},
                 {273, 8},
                 {277, channels},
                 {278, size.height},
                 {279, pixels.size()}});
    return tiff_bytes(tags, ByteOrder::kBig, pixels);
  }
};

// 24 x 24 pixels in squares of six, whose levels lie from `low` to `high`. The first square is at
// `low` and the last at `high`. The others depend on `variant`.
inline MadePicture squares_between(int low, int high, int variant, int channels = 1) {
  return {{24, 24}, channels, high > 255 ? 16 : 8, [=](int y, int x, int channel) {
            const int square = y / 6 * 4 + x / 6;
            if (square == 0 || square == 15) return square == 0 ? low : high;
            return low + (high - low) * ((square * (37 + variant) + 90 * channel) % 256) / 255;
          }};
}

// Bars of one ink on a transparent ground. As a canvas saves it, the colour is the same everywhere.
inline MadePicture drawing_in(int ink, int variant, int bits = 8) {
  return {{24, 24}, 4, bits, [=](int y, int x, int channel) {
            const int opaque = (1 << bits) - 1;
            return channel < 3 ? ink : opaque * ((x + y * variant) / 4 % 4) / 3;
          }};
}

}  // namespace tic
