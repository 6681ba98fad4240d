#pragma once

#include <optional>
#include <span>

#include "base/random.h"
#include "data/image/augmentation.h"
#include "data/image/geometry.h"

namespace tic {

struct CropRequest {
  Size shape{1, 1};                // The crop has roughly these proportions.
  std::optional<double> min_area;  // Shares of the picture. Unset: the crop's own least.
  double max_area = 1;
};

using RandomCrop = Rect (*)(Size picture, const CropRequest& request, Random& random);

// Inception's crop, distributed as TensorFlow's sample_distorted_bounding_box gives it to Slim: a
// tenth of the picture or more. The whole picture if none is found.
Rect random_crop(Size picture, const CropRequest& request, Random& random);

// The same sampler, as the Object Detection API calls it. The objects are in pixels.
Rect random_crop_around(Size picture, std::span<const Rect> objects, const BoxCropRule& rule,
                        Random& random);

// torchvision's RandomResizedCrop: 8% of the picture or more, and uniform in area. The largest crop
// of a fitting shape, at the centre, if none is found.
Rect torchvision_random_crop(Size picture, const CropRequest& request, Random& random);

}  // namespace tic
