#pragma once

#include "data/image/image.h"
#include "io/pictures/exif.h"

// Between a picture as it is stored and as it is meant to be seen.
namespace tic {

Size upright_size(Size stored, Orientation orientation);

// The part of the stored picture that becomes `part` of the upright one.
Rect stored_part(Rect part, Size stored, Orientation orientation);

Image upright(const Image& stored, Orientation orientation);

}  // namespace tic
