#pragma once

#include <string>

#include "data/image/geometry.h"
#include "data/image/image.h"

namespace tic {

// Black on the colour, at the top left corner of a box whose outline is `line` pixels wide. A build
// without OpenCV draws nothing.
void draw_caption(const std::string& text, Rect box, int64_t line, Colour colour, Image& image);

}  // namespace tic
