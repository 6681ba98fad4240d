#pragma once

#include <cstdint>

#include "data/image/image.h"

// Moves an image's pixels within its frame, as Pillow does with bilinear interpolation. What comes
// into view is black.
namespace tic {

void shift(const Canvas& canvas, int64_t right, int64_t down);

// About the top left corner: a row moves left by `slope` times its y, or a column up by its x.
void shear_x(const Canvas& canvas, double slope);
void shear_y(const Canvas& canvas, double slope);

// Anticlockwise, about the centre.
void rotate(const Canvas& canvas, double degrees);

}  // namespace tic
