#pragma once

#include <span>
#include <vector>

#include "data/image/labelled_box.h"
#include "models/ssd/detector.h"

namespace tic {

struct Detection {
  Box box;
  int32_t label = 0;  // From 0.
  float score = 0;
};
using Detections = std::vector<Detection>;

// From one picture's predictions, the best first. Each class has its own non-maximum suppression,
// and its boxes are clipped to the picture after that.
Detections detect(const Detector& detector, std::span<const Box> anchors,
                  std::span<const float> predictions);

}  // namespace tic
