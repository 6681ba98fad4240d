#pragma once

#include <cstdint>

#include "data/image/image.h"

// Moves an image's pixels within its frame, as Pillow does.
namespace tic {

// By whole pixels. What comes into view is black.
void shift(const Canvas& canvas, int64_t right, int64_t down);

struct WarpStyle {
  bool is_bicubic = false;  // Or else bilinear.
  Colour fill{};            // For what comes into view.
};

void translate(const Canvas& canvas, double right, double down, const WarpStyle& style);

// About the top left corner: a row moves left by `slope` times its y, or a column up by its x.
void shear_x(const Canvas& canvas, double slope, const WarpStyle& style);
void shear_y(const Canvas& canvas, double slope, const WarpStyle& style);

// Anticlockwise, about the centre.
void rotate(const Canvas& canvas, double degrees, const WarpStyle& style);

}  // namespace tic
