#pragma once

#include <string_view>

namespace tic {

// How a camera's stored pixels become the upright picture: mirrored first, and then transposed.
struct Orientation {
  bool reverses_rows = false;     // Top to bottom.
  bool reverses_columns = false;  // Left to right.
  bool transposes = false;

  bool operator==(const Orientation&) const = default;
};

// From a JPEG, PNG, WebP or TIFF file. No change if it states none, or its EXIF data is damaged.
Orientation exif_orientation(std::string_view file);

}  // namespace tic
