#include "data/image/random_crop.h"

#include <algorithm>
#include <cmath>

namespace tic {
namespace {

constexpr int kTries = 100;
constexpr float kMinAspect = 0.75F;  // Width over height.
constexpr float kMaxAspect = 1.33F;

// Sizes are drawn from 5% of the area up, but Slim also asks that a crop cover 10% of an object,
// and its only object is the whole picture.
constexpr double kMinAreaDrawn = 0.05;
constexpr double kMinAreaKept = 0.1;

double aspect_of(Size size) { return static_cast<double>(size.width) / size.height; }

// The height is uniform, and so the area is not.
Size random_size(Size picture, double aspect, const CropRequest& request, Random& random) {
  const auto with_height = [&](int64_t height) {
    return Size{height, std::lrint(height * aspect)};
  };
  const double min_area = request.min_area.value_or(kMinAreaDrawn) * picture.area();
  const auto tallest_for_width = static_cast<int64_t>((picture.width + 0.5) / aspect);
  const int64_t tallest_for_area =
      std::lrint(std::sqrt(request.max_area * picture.area() / aspect));
  const int64_t tallest = std::min({picture.height, tallest_for_width, tallest_for_area});
  const int64_t shortest = std::min<int64_t>(std::lrint(std::sqrt(min_area / aspect)), tallest);
  const Size size = with_height(shortest + random.below(tallest - shortest + 1));
  return size.area() < min_area ? with_height(size.height + 1) : size;
}

// TensorFlow never draws the last offset.
int64_t random_offset(int64_t slack, Random& random) { return slack > 0 ? random.below(slack) : 0; }

bool fits(Size crop, Size picture) {
  return crop.area() > 0 && crop.height <= picture.height && crop.width <= picture.width;
}

Rect at_random_place(Size crop, Size picture, Random& random) {
  return {random_offset(picture.height - crop.height, random),
          random_offset(picture.width - crop.width, random), crop};
}

bool covers(Rect crop, Rect object, double share) {
  const Size shared{
      std::max<int64_t>(std::min(crop.bottom(), object.bottom()) - std::max(crop.top, object.top),
                        0),
      std::max<int64_t>(std::min(crop.right(), object.right()) - std::max(crop.left, object.left),
                        0)};
  return object.size.area() > 0 && shared.area() >= share * object.size.area();
}

}  // namespace

Rect random_crop(Size picture, const CropRequest& request, Random& random) {
  const double min_area = request.min_area.value_or(kMinAreaKept) * picture.area();
  for (int i = 0; i < kTries; ++i) {
    const double aspect = aspect_of(request.shape) * random.uniform(kMinAspect, kMaxAspect);
    const Size size = random_size(picture, aspect, request, random);
    if (fits(size, picture) && size.area() >= min_area) {
      return at_random_place(size, picture, random);
    }
  }
  return whole(picture);
}

Rect random_crop_around(Size picture, std::span<const Rect> objects, const BoxCropRule& rule,
                        Random& random) {
  const CropRequest request{.min_area = rule.min_area, .max_area = rule.max_area};
  for (int i = 0; i < kTries; ++i) {
    const Size size =
        random_size(picture, random.uniform(rule.min_aspect, rule.max_aspect), request, random);
    const double share = static_cast<double>(size.area()) / picture.area();
    if (!fits(size, picture) || share < rule.min_area || share > rule.max_area) continue;
    const Rect crop = at_random_place(size, picture, random);
    const auto is_covered = [&](Rect object) {
      return covers(crop, object, rule.min_object_covered);
    };
    if (std::ranges::any_of(objects, is_covered)) return crop;
  }
  return whole(picture);
}

Rect torchvision_random_crop(Size picture, const CropRequest& request, Random& random) {
  constexpr int kFewTries = 10;
  constexpr double kLongest = 4.0 / 3;  // Of either side over the other.
  const double usual_aspect = aspect_of(request.shape);
  const auto min_area = static_cast<float>(request.min_area.value_or(0.08));
  for (int i = 0; i < kFewTries; ++i) {
    const double area =
        picture.area() * random.uniform(min_area, static_cast<float>(request.max_area));
    const double aspect = usual_aspect * std::pow(kLongest, random.uniform(-1, 1));
    const Size size{std::lrint(std::sqrt(area / aspect)), std::lrint(std::sqrt(area * aspect))};
    if (fits(size, picture)) {
      return {random.below(picture.height - size.height + 1),
              random.below(picture.width - size.width + 1), size};
    }
  }
  const int64_t tallest = std::lrint(picture.width * kLongest / usual_aspect);
  const int64_t widest = std::lrint(picture.height * kLongest * usual_aspect);
  const Size size{std::clamp<int64_t>(tallest, 1, picture.height),
                  std::clamp<int64_t>(widest, 1, picture.width)};
  return {(picture.height - size.height) / 2, (picture.width - size.width) / 2, size};
}

}  // namespace tic
