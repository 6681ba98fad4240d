#include "base/image_size.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tic {
namespace {

std::optional<int64_t> parse_side(std::string_view text) {
  const std::optional<int64_t> side = parse_number<int64_t>(trim(text));
  return side >= 1 && side <= kLongestImageSide ? side : std::nullopt;
}

}  // namespace

std::optional<ImageSize> parse_image_size(std::string_view text) {
  const size_t cross = text.find_first_of("xX");
  const auto height = parse_side(text.substr(0, cross));
  const auto width = cross == std::string_view::npos ? height : parse_side(text.substr(cross + 1));
  if (!height || !width) return std::nullopt;
  return ImageSize(*height, *width);
}

std::string to_string(ImageSize size) {
  return size.is_square() ? std::to_string(size.height)
                          : fmt::format("{}x{}", size.height, size.width);
}

}  // namespace tic
