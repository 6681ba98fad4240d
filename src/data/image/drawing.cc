#include "data/image/drawing.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "data/image/captions.h"

namespace tic {
namespace {

// Light enough for black text.
constexpr Colour kPalette[] = {{80, 230, 80},  {255, 200, 0},   {70, 200, 255}, {255, 120, 200},
                               {255, 130, 70}, {190, 160, 255}, {0, 230, 200},  {220, 240, 90}};

// Clipped to the picture.
void fill_rect(Rect rect, Colour colour, Image& image) {
  const int64_t bottom = std::min(rect.bottom(), image.size.height);
  const int64_t right = std::min(rect.right(), image.size.width);
  for (int64_t y = std::max<int64_t>(rect.top, 0); y < bottom; ++y) {
    for (int64_t x = std::max<int64_t>(rect.left, 0); x < right; ++x) {
      std::ranges::copy(colour, image.row(y) + 3 * x);
    }
  }
}

void draw_outline(Rect rect, int64_t line, Colour colour, Image& image) {
  fill_rect({rect.top, rect.left, {line, rect.size.width}}, colour, image);
  fill_rect({rect.bottom() - line, rect.left, {line, rect.size.width}}, colour, image);
  fill_rect({rect.top, rect.left, {rect.size.height, line}}, colour, image);
  fill_rect({rect.top, rect.right() - line, {rect.size.height, line}}, colour, image);
}

}  // namespace

void draw_markings(std::span<const Marking> markings, Image& in_colour) {
  constexpr int64_t kPixelsPerLineWidth = 250;
  ensure(in_colour.channels == 3, "markings are drawn in colour");
  const Size size = in_colour.size;
  const int64_t line = 1 + std::max(size.height, size.width) / kPixelsPerLineWidth;
  // The first is the most important, and so is drawn last.
  for (const auto& [fractions, label, caption] : markings | std::views::reverse) {
    const Box box = scaled_to(size, fractions);
    const Rect rect{std::lrint(box.ymin),
                    std::lrint(box.xmin),
                    {std::lrint(box.height()), std::lrint(box.width())}};
    const Colour colour = kPalette[label % std::size(kPalette)];
    draw_outline(rect, line, colour, in_colour);
    if (!caption.empty()) draw_caption(caption, rect, line, colour, in_colour);
  }
}

}  // namespace tic
