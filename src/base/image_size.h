#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/tensor_type.h"

namespace tic {

// The size of a network's input. One number stands for a square, in code as in flags and reports.
struct ImageSize : Size {
  ImageSize() = default;
  ImageSize(int64_t side) : Size{side, side} {}
  ImageSize(int64_t rows, int64_t columns) : Size{rows, columns} {}

  bool is_square() const { return height == width; }
  int64_t shorter_side() const { return std::min(height, width); }
  Shape of_batch(int64_t batch, int64_t channels) const { return {batch, height, width, channels}; }
  bool operator==(const ImageSize&) const = default;
};

constexpr int64_t kLongestImageSide = 8192;

// "224", or the height and then the width: "96x128". Nothing, unless each side is from 1 to
// kLongestImageSide.
std::optional<ImageSize> parse_image_size(std::string_view text);
std::string to_string(ImageSize size);

// For nlohmann/json: a number for a square, and else text.
template <typename Json>
void to_json(Json& json, const ImageSize& size) {
  json = size.is_square() ? Json(size.height) : Json(to_string(size));
}

}  // namespace tic
