#pragma once

#include <cmath>

#include "kernels/formulas/host_device.h"

namespace tic::formulas {

// As fractions of a picture, unless it is said to be in pixels.
struct Box {
  float ymin = 0;
  float xmin = 0;
  float ymax = 0;
  float xmax = 0;

  TIC_FORMULA float height() const { return ymax - ymin; }
  TIC_FORMULA float width() const { return xmax - xmin; }
  TIC_FORMULA float area() const { return height() * width(); }
  TIC_FORMULA bool is_empty() const {
    const bool has_area = ymax > ymin && xmax > xmin;  // Not if a side is NaN.
    return !has_area;
  }
};

constexpr Box kWholePicture{0, 0, 1, 1};

// It is empty if they do not overlap.
TIC_FORMULA Box intersection(Box a, Box b) {
  return {a.ymin > b.ymin ? a.ymin : b.ymin, a.xmin > b.xmin ? a.xmin : b.xmin,
          a.ymax < b.ymax ? a.ymax : b.ymax, a.xmax < b.xmax ? a.xmax : b.xmax};
}

TIC_FORMULA float shared_area(Box a, Box b) {
  const Box shared = intersection(a, b);
  return shared.is_empty() ? 0 : shared.area();
}

// Intersection over union.
TIC_FORMULA float iou(Box a, Box b) {
  const float shared = shared_area(a, b);
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

// A box's code is its centre's offset from an anchor's, and the logarithms of its relative sides.
constexpr int kCodeSize = 4;

// Faster R-CNN's, arXiv:1506.01497.
struct BoxCoder {
  float y_scale = 10;
  float x_scale = 10;
  float height_scale = 5;
  float width_scale = 5;

  TIC_FORMULA void encode(Box box, Box anchor, float* code) const {
    code[0] = y_scale * ((box.ymin + box.ymax) - (anchor.ymin + anchor.ymax)) / 2 / anchor.height();
    code[1] = x_scale * ((box.xmin + box.xmax) - (anchor.xmin + anchor.xmax)) / 2 / anchor.width();
    code[2] = height_scale * logf(box.height() / anchor.height());
    code[3] = width_scale * logf(box.width() / anchor.width());
  }

  TIC_FORMULA Box decode(const float* code, Box anchor) const {
    const float y = code[0] / y_scale * anchor.height() + (anchor.ymin + anchor.ymax) / 2;
    const float x = code[1] / x_scale * anchor.width() + (anchor.xmin + anchor.xmax) / 2;
    const float height = expf(code[2] / height_scale) * anchor.height();
    const float width = expf(code[3] / width_scale) * anchor.width();
    return {y - height / 2, x - width / 2, y + height / 2, x + width / 2};
  }
};

}  // namespace tic::formulas
