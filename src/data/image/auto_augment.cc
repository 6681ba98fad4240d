#include "data/image/auto_augment.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/named.h"
#include "data/image/tones.h"
#include "data/image/warps.h"

namespace tic {

struct Strengths {
  double slope;
  double pixels_across;
  double pixels_down;
  double degrees;
  double enhancement;
  double bits_kept;
  double threshold = 0;
};

namespace {

template <void (*Scale)(const Canvas&, double factor)>
void enhance(const Canvas& canvas, double amount) {
  Scale(canvas, 1 + amount);
}

template <void (*Apply)(const Canvas&)>
void with_no_amount(const Canvas& canvas, double /*amount*/) {
  Apply(canvas);
}

void leave(const Canvas& /*canvas*/, double /*amount*/) {}

void translate_across(const Canvas& canvas, double pixels) {
  shift(canvas, static_cast<int64_t>(pixels), 0);
}

void translate_down(const Canvas& canvas, double pixels) {
  shift(canvas, 0, static_cast<int64_t>(pixels));
}

void keep_bits(const Canvas& canvas, double bits) {
  posterize(canvas, static_cast<int>(std::lrint(bits)));
}

constexpr ImageOperation kOperations[] = {
    {"Identity", leave},
    {"ShearX", shear_x, &Strengths::slope},
    {"ShearY", shear_y, &Strengths::slope},
    {"TranslateX", translate_across, &Strengths::pixels_across},
    {"TranslateY", translate_down, &Strengths::pixels_down},
    {"Rotate", rotate, &Strengths::degrees},
    {"Brightness", enhance<scale_brightness>, &Strengths::enhancement},
    {"Color", enhance<scale_saturation>, &Strengths::enhancement},
    {"Contrast", enhance<scale_contrast>, &Strengths::enhancement},
    {"Sharpness", enhance<scale_sharpness>, &Strengths::enhancement},
    {"Posterize", keep_bits, &Strengths::bits_kept, /*is_signed=*/false, /*weakest=*/8},
    {"Solarize", solarize, &Strengths::threshold, /*is_signed=*/false, /*weakest=*/255},
    {"AutoContrast", with_no_amount<auto_contrast>},
    {"Equalize", with_no_amount<equalize>},
};

Edit random_edit(const Strengths& strengths, double magnitude, Random& random) {
  const ImageOperation& operation = kOperations[random.below(std::ssize(kOperations))];
  if (operation.strongest == nullptr) return {&operation, 0};
  const double range = strengths.*operation.strongest - operation.weakest;
  const double amount = operation.weakest + range * magnitude / kGreatestMagnitude;
  return {&operation, operation.is_signed && random.coin() ? -amount : amount};
}

// By Box and Muller's transform.
double standard_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1.0 - random.uniform(0, 1)));
  return radius * std::cos(2 * std::numbers::pi * random.uniform(0, 1));
}

std::vector<Edit> no_edits(const Augmentation& /*options*/, Size /*image*/, Random& /*random*/) {
  return {};
}

std::vector<Edit> rand_augment(const Augmentation& options, Size image, Random& random) {
  constexpr double kShareOfSide = 150.0 / 331;  // AutoAugment's pixels, of its images' side.
  const Strengths strengths{.slope = 0.3,
                            .pixels_across = kShareOfSide * image.width,
                            .pixels_down = kShareOfSide * image.height,
                            .degrees = 30,
                            .enhancement = 0.9,
                            .bits_kept = 4};
  std::vector<Edit> edits;
  for (int i = 0; i < options.rand_augment_ops; ++i) {
    if (random.uniform(0, 1) >= options.rand_augment_prob) continue;
    const double magnitude =
        options.rand_augment_magnitude + options.rand_augment_deviation * standard_normal(random);
    edits.push_back(
        random_edit(strengths, std::clamp<double>(magnitude, 0, kGreatestMagnitude), random));
  }
  return edits;
}

std::vector<Edit> trivial_augment(const Augmentation& /*options*/, Size /*image*/, Random& random) {
  constexpr Strengths kWide{.slope = 0.99,
                            .pixels_across = 32,
                            .pixels_down = 32,
                            .degrees = 135,
                            .enhancement = 0.99,
                            .bits_kept = 2};
  const auto magnitude = static_cast<double>(random.below(kGreatestMagnitude + 1));
  return {random_edit(kWide, magnitude, random)};
}

struct NamedPolicy {
  std::string_view name;
  AutoAugment draw;
};

constexpr NamedPolicy kPolicies[] = {
    {"none", no_edits}, {"rand", rand_augment}, {"trivial", trivial_augment}};

}  // namespace

std::span<const ImageOperation> image_operations() { return kOperations; }

AutoAugment find_auto_augment(std::string_view name) {
  return name.empty() ? no_edits : find_named(kPolicies, name, "auto_augment").draw;
}

}  // namespace tic
