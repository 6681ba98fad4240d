#pragma once

#include "data/image/image.h"
#include "io/pictures/exif.h"

// Applies EXIF orientation: from the stored picture to the upright one.
namespace tic {

Size upright_size(Size stored, Orientation orientation);

// The part of the stored picture that becomes `part` of the upright one.
Rect stored_part(Rect part, Size stored, Orientation orientation);

Image upright(const Image& stored, Orientation orientation);

}  // namespace tic
