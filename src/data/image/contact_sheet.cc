#include "data/image/contact_sheet.h"

#include <algorithm>
#include <cmath>

namespace tic {
namespace {

constexpr int64_t kGap = 4;
constexpr int64_t kLegibleSide = 128;

void paste(const Image& picture, int64_t zoom, int64_t top, int64_t left, Image& sheet) {
  const int channels = picture.channels;
  for (int64_t y = 0; y < picture.size.height * zoom; ++y) {
    uint8_t* out = sheet.row(top + y) + left * channels;
    for (int64_t x = 0; x < picture.size.width * zoom; ++x) {
      out = std::copy_n(picture.row(y / zoom) + x / zoom * channels, channels, out);
    }
  }
}

}  // namespace

int64_t columns_of_sheet(int64_t pictures) { return std::lround(std::ceil(std::sqrt(pictures))); }

Image sheet_of(const std::vector<Image>& pictures) {
  const auto [height, width] = pictures.front().size;
  const int64_t zoom = std::max<int64_t>(kLegibleSide / std::max(height, width), 1);
  const Size cell{height * zoom + kGap, width * zoom + kGap};
  const int64_t count = std::ssize(pictures);
  const int64_t columns = columns_of_sheet(count);
  const int64_t rows = (count + columns - 1) / columns;

  Image sheet = black_image({rows * cell.height - kGap, columns * cell.width - kGap},
                            pictures.front().channels);
  std::ranges::fill(sheet.levels, 255);
  for (int64_t i = 0; i < count; ++i) {
    paste(pictures[i], zoom, i / columns * cell.height, i % columns * cell.width, sheet);
  }
  return sheet;
}

}  // namespace tic
