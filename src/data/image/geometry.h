#pragma once

#include <cstdint>

#include "base/tensor_type.h"

namespace tic {

struct Rect {
  int64_t top = 0;
  int64_t left = 0;
  Size size;

  int64_t bottom() const { return top + size.height; }
  int64_t right() const { return left + size.width; }
  bool operator==(const Rect&) const = default;
};

inline Rect whole(Size size) { return {0, 0, size}; }

enum class Interpolation {
  kTensorFlow,  // TensorFlow 1's bilinear: no half-pixel shift and no antialiasing.
  kBilinear,    // Pillow's, as are those below: half-pixel centres and antialiasing.
  kBicubic,
  kLanczos,
  kHamming,
  kBox,
  kNearest,  // Without antialiasing.
};

// Resize to `resized`, look at that through `window`, then mirror left to right if asked. The
// window may reach past the edges, where it sees zeros.
struct Resampling {
  Size resized;
  Rect window;
  bool mirror = false;
};

// All the geometry of one example. The crop lies inside the picture, and comes first.
struct Framing {
  Rect crop;
  Resampling resampling;
};

// Resizes the crop to the output, whatever their proportions.
inline Framing squash(Rect crop, Size output) {
  return {crop, {.resized = output, .window = whole(output)}};
}

}  // namespace tic
