#pragma once

#include <string>

#include "data/image/image.h"
#include "data/image/labelled_box.h"

namespace tic {

// What is drawn over a picture, for a person to look at.
struct Marking {
  Box box;
  int label = 0;  // It chooses the colour.
  std::string caption;
};

// Captions need OpenCV, whose font has only ASCII.
void draw_markings(std::span<const Marking> markings, Image& in_colour);

}  // namespace tic
