#include "tasks/classification/thumbnail.h"

#include <algorithm>
#include <string_view>

#include "data/image/antialiased_resize.h"
#include "data/image/decode.h"
#include "io/pictures/encode_picture.h"

namespace tic {
namespace {

constexpr int64_t kLongestSide = 192;
constexpr int kJpegQuality = 80;

// The page enlarges pictures up to this size, such as CIFAR's, which would show JPEG's blocks.
constexpr int64_t kLongestLosslessSide = 64;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    uint32_t bits = 0;
    for (size_t k = 0; k < group.size(); ++k) {
      bits |= uint32_t{static_cast<uint8_t>(group[k])} << (16 - 8 * k);
    }
    for (size_t k = 0; k < 4; ++k) {
      text += k <= group.size() ? kDigits[(bits >> (18 - 6 * k)) & 63] : '=';
    }
  }
  return text;
}

int64_t longest_side(const Image& image) { return std::max(image.size.height, image.size.width); }

Image shrunk(const Image& image) {
  const auto scaled = [&](int64_t side) {
    return std::max<int64_t>(side * kLongestSide / longest_side(image), 1);
  };
  const Size size{scaled(image.size.height), scaled(image.size.width)};
  return resample_antialiased(image, {size, whole(size)}, Interpolation::kBilinear);
}

}  // namespace

std::string thumbnail_url(const EncodedExample& example, int channels) {
  Image image = decode_image(example, channels);
  if (longest_side(image) <= kLongestLosslessSide) {
    return "data:image/png;base64," + base64(encode_png(image.levels, image.size, channels));
  }
  if (longest_side(image) > kLongestSide) image = shrunk(image);
  return "data:image/jpeg;base64," +
         base64(encode_jpeg(image.levels, image.size, channels, kJpegQuality));
}

}  // namespace tic
