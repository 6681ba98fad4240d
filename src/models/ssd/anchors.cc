#include "models/ssd/anchors.h"

#include <algorithm>
#include <cmath>

namespace tic {

std::vector<formulas::Box> make_anchors(const AnchorShapes& shapes, Size input) {
  // In an oblong input, a square anchor is square in pixels.
  const auto shorter_side = static_cast<double>(std::min(input.height, input.width));
  std::vector<formulas::Box> anchors;
  for (int64_t stride = 16; const std::vector<AnchorShape>& of_a_cell : shapes) {
    const Size grid{(input.height + stride - 1) / stride, (input.width + stride - 1) / stride};
    stride *= 2;
    for (int64_t cell = 0; cell < grid.area(); ++cell) {
      const int64_t row = cell / grid.width;
      const double y = (row + 0.5) / grid.height;
      const double x = (cell % grid.width + 0.5) / grid.width;
      for (const auto& [scale, aspect_ratio] : of_a_cell) {
        const double height = scale / std::sqrt(aspect_ratio) * shorter_side / input.height;
        const double width = scale * std::sqrt(aspect_ratio) * shorter_side / input.width;
        anchors.push_back({static_cast<float>(y - height / 2), static_cast<float>(x - width / 2),
                           static_cast<float>(y + height / 2), static_cast<float>(x + width / 2)});
      }
    }
  }
  return anchors;
}

}  // namespace tic
