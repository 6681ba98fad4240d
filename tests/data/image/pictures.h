#pragma once

#include <rapidcheck.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "data/image/image.h"

struct jpeg_compress_struct;  // NOLINT(readability-identifier-naming): libjpeg's own name.

// Pictures and picture files made to order.
namespace tic {

Image noise(Size size, int channels, uint64_t seed);

// `adjust` changes libjpeg's default settings.
std::string encode_jpeg(const Image& rgb, const std::function<void(jpeg_compress_struct&)>& adjust);

// How many pixels, down and across, share one colour sample: 2 x 2 is 4:2:0.
std::string encode_jpeg(const Image& rgb, Size subsampling, bool progressive);

// One frame on a canvas. Palette entry i is (10 i, 10 i + 1, 10 i + 2), and entry 3 is transparent.
std::string encode_gif(Size canvas, Rect frame, std::vector<uint8_t> indices, bool interlaced);

// Inside a property: an integer from `low` to `high`, both included, at every test size.
inline int64_t any_between(int64_t low, int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

inline Size any_size(int64_t longest) { return {any_between(1, longest), any_between(1, longest)}; }

inline Rect any_part_of(Size size) {
  const int64_t top = any_between(0, size.height - 1);
  const int64_t left = any_between(0, size.width - 1);
  return {top, left, {any_between(1, size.height - top), any_between(1, size.width - left)}};
}

}  // namespace tic
