#pragma once

#include <vector>

#include "base/tensor_type.h"
#include "kernels/formulas/boxes.h"

namespace tic {

// An SSD predicts from so many feature maps. The first has a cell for every 16 pixels, and each
// later one has half the sides.
constexpr int kFeatureMaps = 6;

// An anchor's side as a share of the input's, if it were square, and its width over its height.
struct AnchorShape {
  double scale = 1;
  double aspect_ratio = 1;
};

// Those of one cell, for each feature map.
using AnchorShapes = std::vector<std::vector<AnchorShape>>;

// By map, row, column and shape. They may reach outside the picture.
std::vector<formulas::Box> make_anchors(const AnchorShapes& shapes, Size input);

}  // namespace tic
