#include "data/image/box_augmentation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/image/random_crop.h"
#include "data/image/upright.h"
#include "kernels/formulas/colour.h"

namespace tic {
namespace {

using formulas::Rgb;

// TensorFlow's sampler rounds each side down to a pixel.
std::vector<Rect> objects_in(Size picture, const LabelledBoxes& boxes) {
  if (boxes.empty()) return {whole(picture)};
  std::vector<Rect> objects;
  objects.reserve(boxes.size());
  for (const LabelledBox& object : boxes) {
    const Box box = scaled_to(picture, object.box);
    const auto top = static_cast<int64_t>(box.ymin);
    const auto left = static_cast<int64_t>(box.xmin);
    objects.push_back(
        {top, left, {static_cast<int64_t>(box.ymax) - top, static_cast<int64_t>(box.xmax) - left}});
  }
  return objects;
}

void reorient(const Canvas& canvas, Orientation orientation) {
  std::ranges::copy(upright(copy_of(canvas), orientation).levels, canvas.levels.begin());
}

template <typename Change>
void change_colours(const Canvas& canvas, const Change& change) {
  const auto level = [](float value) { return std::lrint(formulas::clip_level(value)); };
  for (size_t i = 0; i < canvas.levels.size(); i += 3) {
    uint8_t* pixel = &canvas.levels[i];
    const Rgb changed = change(Rgb{1.0F * pixel[0], 1.0F * pixel[1], 1.0F * pixel[2]});
    pixel[0] = level(changed.r);
    pixel[1] = level(changed.g);
    pixel[2] = level(changed.b);
  }
}

// About each channel's own mean, as in TensorFlow.
void stretch_contrast(const Canvas& canvas, float factor) {
  std::array<double, 3> sums{};
  for (size_t i = 0; i < canvas.levels.size(); ++i) sums[i % 3] += canvas.levels[i];
  const auto stretched = [&](float level, size_t channel) {
    return std::lerp(static_cast<float>(sums[channel] / canvas.size.area()), level, factor);
  };
  change_colours(canvas, [&](Rgb pixel) {
    return Rgb{stretched(pixel.r, 0), stretched(pixel.g, 1), stretched(pixel.b, 2)};
  });
}

// By a share of the colour wheel. HSV's value and saturation stay.
Rgb with_hue_turned(Rgb pixel, float turn) {
  const auto [low, high] = std::minmax({pixel.r, pixel.g, pixel.b});
  const float chroma = high - low;
  if (chroma == 0) return pixel;
  float sixths = 4 + (pixel.r - pixel.g) / chroma;
  if (high == pixel.g) sixths = 2 + (pixel.b - pixel.r) / chroma;
  if (high == pixel.r) sixths = (pixel.g - pixel.b) / chroma;
  const auto channel = [&, brightest = high](float offset) {
    const float place = std::fmod(offset + sixths + 6 * turn + 12, 6.0F);
    return brightest - chroma * std::clamp(std::min(place, 4 - place), 0.0F, 1.0F);
  };
  return {channel(5), channel(3), channel(1)};
}

}  // namespace

void crop_boxes(Size picture, Rect window, float min_overlap, LabelledBoxes& boxes) {
  const auto height = static_cast<float>(picture.height);
  const auto width = static_cast<float>(picture.width);
  const Box frame{window.top / height, window.left / width, window.bottom() / height,
                  window.right() / width};
  std::erase_if(boxes, [&](const LabelledBox& object) {
    return shared_area(object.box, frame) / object.box.area() < min_overlap;
  });
  for (LabelledBox& object : boxes) {
    const Box inside = intersection(object.box, frame);
    object.box = {
        (inside.ymin - frame.ymin) / frame.height(), (inside.xmin - frame.xmin) / frame.width(),
        (inside.ymax - frame.ymin) / frame.height(), (inside.xmax - frame.xmin) / frame.width()};
  }
  // A thinner sliver could be rounded to nothing by a flip.
  constexpr float kThinnest = 1e-6F;
  std::erase_if(boxes, [](const LabelledBox& object) {
    return std::min(object.box.height(), object.box.width()) < kThinnest;
  });
}

void mirror_boxes(std::span<LabelledBox> boxes) {
  for (LabelledBox& object : boxes) {
    const Box box = object.box;
    object.box = {box.ymin, 1 - box.xmax, box.ymax, 1 - box.xmin};
  }
}

Rect crop_with_boxes(Size picture, const std::vector<BoxCropRules>& crops, LabelledBoxes& boxes,
                     Random& random) {
  Rect left = whole(picture);
  for (const BoxCropRules& rules : crops) {
    const BoxCropRule& rule = rules[random.below(std::ssize(rules))];
    if (random.uniform(0, 1) < rule.skip_probability) continue;
    const Rect window = random_crop_around(left.size, objects_in(left.size, boxes), rule, random);
    crop_boxes(left.size, window, rule.min_overlap, boxes);
    left = {left.top + window.top, left.left + window.left, window.size};
  }
  return left;
}

void apply_retouch(const Retouch& retouch, const Canvas& canvas, std::span<LabelledBox> boxes,
                   Random& random) {
  ensure(canvas.channels == 3, "pictures with boxes are decoded in colour");
  if (random.uniform(0, 1) >= retouch.probability) return;
  const float amount = random.uniform(retouch.low, retouch.high);
  switch (retouch.kind) {
    case Retouch::Kind::kFlipVertically:
      for (LabelledBox& object : boxes) {
        const Box box = object.box;
        object.box = {1 - box.ymax, box.xmin, 1 - box.ymin, box.xmax};
      }
      return reorient(canvas, {.reverses_rows = true});
    case Retouch::Kind::kTurnLeft:
      for (LabelledBox& object : boxes) {
        const Box box = object.box;
        object.box = {1 - box.xmax, box.ymin, 1 - box.xmin, box.ymax};
      }
      return reorient(canvas, {.reverses_columns = true, .transposes = true});
    case Retouch::Kind::kGray:
      return change_colours(canvas, [](Rgb pixel) {
        const float gray = gray_of(pixel);
        return Rgb{gray, gray, gray};
      });
    case Retouch::Kind::kBrightness:
      return change_colours(canvas, [levels = 255 * amount](Rgb pixel) {
        return Rgb{pixel.r + levels, pixel.g + levels, pixel.b + levels};
      });
    case Retouch::Kind::kContrast:
      return stretch_contrast(canvas, amount);
    case Retouch::Kind::kSaturation:
      return change_colours(canvas,
                            [&](Rgb pixel) { return jitter_pixel(pixel, {.saturation = amount}); });
    case Retouch::Kind::kHue:
      return change_colours(canvas, [&](Rgb pixel) { return with_hue_turned(pixel, amount); });
  }
}

}  // namespace tic
