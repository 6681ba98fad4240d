#pragma once

#include <span>

#include "tasks/detection/post_processing.h"

namespace tic {

// All boxes are in pixels, and the detections come the best first.
struct ScoredPicture {
  int64_t index = 0;  // In the split.
  Size size;
  std::span<const LabelledBox> truth;
  std::span<const Detection> detections;
};

// Scores compare these with exact thresholds, so they are in double precision.
inline double exact_area(Box box) {
  return (double{box.ymax} - box.ymin) * (double{box.xmax} - box.xmin);
}

inline double exact_shared_area(Box a, Box b) {
  const Box shared = intersection(a, b);
  return shared.is_empty() ? 0 : exact_area(shared);
}

inline double exact_iou(Box a, Box b) {
  const double shared = exact_shared_area(a, b);
  return shared / (exact_area(a) + exact_area(b) - shared);
}

}  // namespace tic
