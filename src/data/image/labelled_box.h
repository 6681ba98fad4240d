#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/tensor.h"
#include "kernels/formulas/boxes.h"

namespace tic {

using formulas::Box;

// An object in a picture.
struct LabelledBox {
  Box box;            // Inside the picture, and never empty.
  int32_t label = 0;  // Its class, from 0.
  // Numbers, so that there is no padding to hash. Pascal's score passes over a difficult object,
  // and COCO's over a crowd.
  int32_t is_difficult = 0;
  int32_t is_crowd = 0;
  float area = 0;  // Of its mask, in pixels. Zero if that is not known.
};
using LabelledBoxes = std::vector<LabelledBox>;

// As a target, boxes are rows of a tensor. Rows of zeros may follow them.
inline TensorType boxes_type(int64_t count) {
  return floats({std::max<int64_t>(count, 1), sizeof(LabelledBox) / sizeof(float)});
}

inline Tensor boxes_target(std::span<const LabelledBox> boxes) {
  Tensor target = Tensor::zeros(boxes_type(std::ssize(boxes)));
  std::ranges::copy(std::as_bytes(boxes), target.data());
  return target;
}

// Of one example's target, whose memory they share.
inline std::span<LabelledBox> boxes_in(const Tensor& target) {
  const std::span rows(reinterpret_cast<LabelledBox*>(target.data()), target.shape()[0]);
  return {rows.begin(), std::ranges::find_if(rows, &Box::is_empty, &LabelledBox::box)};
}

// In pixels.
inline Box scaled_to(Size picture, Box box) {
  const auto height = static_cast<float>(picture.height);
  const auto width = static_cast<float>(picture.width);
  return {box.ymin * height, box.xmin * width, box.ymax * height, box.xmax * width};
}

}  // namespace tic
