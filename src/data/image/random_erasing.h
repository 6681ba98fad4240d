#pragma once

#include <optional>
#include <string_view>

#include "base/random.h"
#include "data/image/image.h"
#include "data/image/preprocessing.h"

// Random erasing (arXiv:1708.04896), as torchvision draws it.
namespace tic {

// 2% to 33% of the image, and 0.3 to 3.3 times as high as wide. Nothing if none is found that fits.
std::optional<Rect> random_patch(Size image, Random& random);

using EraseFill = void (*)(const Canvas& canvas, Rect patch, const Preprocessing& preprocessing,
                           Random& random);

// By --random_erase_fill.
EraseFill find_erase_fill(std::string_view name);

}  // namespace tic
